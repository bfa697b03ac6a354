"""The flags of the runners that qagate knows: which take a value, and which choose among the tests."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum, auto

from qagate.model.deferred import dataclass


class FlagEffect(Enum):
    """What a flag does to the set of tests that run."""

    # Only the tests that match its last value run.
    MATCHES = auto()
    # Only the tests under one of its values run, so that more values select more.
    PICKS = auto()
    # Each use leaves tests out.
    DROPS = auto()
    # Its value is a test path.
    NAMES = auto()
    # Its value is the folder that tests are collected from.
    ENTERS = auto()
    # It cuts a shard.
    CUTS = auto()


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Runner:
    """A flag is written here as `spelling` gives it, and by its long name where it has an alias."""

    name: str
    # The variable whose words it takes as flags.
    variable: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    switches: frozenset[str]
    # A flag that is in none of these three takes the next word, unless that looks like a test's path.
    valued: frozenset[str]
    lists: frozenset[str] = frozenset()
    # The rest of its flags, where a mistyped one must be told from a real one.
    others: frozenset[str] = frozenset()
    effects: Mapping[str, FlagEffect]
    # The flags that make it give up at a failure.
    stops: frozenset[str]

    def spelling(self, flag: str) -> str:
        """One name for all the ways to write a flag."""
        if self.name == "go":
            return "-" + flag.lstrip("-").removeprefix("test.")
        if self.name in ("jest", "vitest") and flag.startswith("--"):
            flag = "--" + flag.replace("-", "").lower()
        return self.aliases.get(flag, flag)

    def knows(self, flag: str) -> bool:
        """Vitest takes any setting below one that it knows, as in `--coverage.all`."""
        groups = (self.switches, self.valued, self.lists, self.others, self.effects)
        names = {flag, flag.partition(".")[0], flag.replace("--no", "--", 1)}
        return any(name in group for name in names for group in groups)


def _flags(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _aliases(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


def _effects(**flags: str) -> dict[str, FlagEffect]:
    return {flag: FlagEffect[effect.upper()] for effect, text in flags.items() for flag in text.split()}


PYTEST = Runner(
    name="pytest",
    variable="PYTEST_ADDOPTS",
    aliases=_aliases(
        """-x=--exitfirst -o=--override-ini -h=--help -V=--version --lf=--last-failed --co=--collect-only
        --collectonly=--collect-only --sw=--stepwise --sw-skip=--stepwise-skip --sw-reset=--stepwise-reset
        --funcargs=--fixtures --setuponly=--setup-only --setupplan=--setup-plan"""
    ),
    switches=_flags(
        """-s -v -q -l -d -f --exitfirst --help --version --last-failed --collect-only --stepwise
        --stepwise-skip --stepwise-reset --fixtures --fixtures-per-test --markers --setup-only --setup-plan
        --setup-show --strict --strict-config --strict-markers --pdb --trace --runxfail --ff --failed-first
        --nf --new-first --cache-clear --verbose --quiet --force-short-summary --disable-warnings
        --disable-pytest-warnings --showlocals --xfail-tb --full-trace --pyargs --noconftest --keep-duplicates
        --collect-in-virtualenv --continue-on-collection-errors --doctest-modules --trace-config
        --doctest-ignore-import-errors --doctest-continue-on-failure --disable-plugin-autoload --cov-append
        --cov-branch --cov-reset --looponfail --loadscope-reorder --fail-on-flaky --testmon
        --benchmark-only"""
    ),
    valued=_flags(
        """-k -m -c -p -r -W -n --override-ini --maxfail --deselect --ignore --ignore-glob --config-file
        --rootdir --confcutdir --basetemp --debug --junitxml --junit-xml --junit-prefix --report-log
        --log-file --doctest-glob --pythonwarnings --cov --cov-report --cov-config --html --alluredir
        --json-report-file --qagate --ds --tx --rsyncdir --base-url --output --durations-path"""
    ),
    # The names with no dash are settings, as `-o` overrides them.
    effects=_effects(
        matches="-k -m python_files python_classes python_functions norecursedirs",
        drops="""--deselect --ignore --ignore-glob --last-failed --stepwise --stepwise-skip --collect-only
        --setup-only --setup-plan --fixtures --fixtures-per-test --markers --cache-show --help --version
        --testmon --picked --benchmark-only""",
        names="testpaths",
        cuts="--splits --group --shard-id --num-shards --test-group --test-group-count",
    ),
    stops=_flags("--exitfirst --maxfail --stepwise --stepwise-skip --stepwise-reset"),
)

JEST = Runner(
    name="jest",
    aliases=_aliases(
        """-t=--testnamepattern -o=--onlychanged -f=--onlyfailures -b=--bail -c=--config -w=--maxworkers
        -h=--help --testpathpattern=--testpathpatterns"""
    ),
    switches=_flags(
        """-e -i -u --all --automock --bail --cache --changedfileswithancestor --ci --clearcache --clearmocks
        --collectcoverage --collecttests --color --colors --coverage --debug --detectleaks --detectopenhandles
        --errorondeprecated --expand --findrelatedtests --forceexit --help --injectglobals --json --lastcommit
        --listtests --logheapusage --nostacktrace --notify --onlychanged --onlyfailures --passwithnotests
        --randomize --resetmocks --resetmodules --restoremocks --runinband --runtestsbypath --showconfig
        --showseed --silent --skipfilter --testlocationinresults --updatesnapshot --usestderr --verbose
        --version --waitforunhandledrejections --watch --watchall --watchman --workerthreads"""
    ),
    valued=_flags(
        """--testnamepattern --config --maxworkers --outputfile --rootdir --shard --changedsince --filter
        --cachedirectory --collectcoveragefrom --coveragedirectory --globalsetup --globalteardown --preset
        --resolver --runner --env --testenvironment --testresultsprocessor --testrunner --testsequencer"""
    ),
    lists=_flags(
        """--coveragepathignorepatterns --coveragereporters --ignoreprojects --moduledirectories
        --modulefileextensions --modulepathignorepatterns --modulepaths --projects --reporters --roots
        --selectprojects --setupfiles --setupfilesafterenv --snapshotserializers --testmatch
        --testpathignorepatterns --testpathpatterns --testregex --transformignorepatterns
        --unmockedmodulepathpatterns --watchpathignorepatterns"""
    ),
    others=_flags(
        """--coverageprovider --coveragethreshold --globals --haste --maxconcurrency --modulenamemapper
        --notifymode --openhandlestimeout --prettierpath --seed --testenvironmentoptions --testfailureexitcode
        --testtimeout --transform --workergracefulexittimeout --workeridlememorylimit"""
    ),
    effects=_effects(
        matches="--testnamepattern --changedsince --filter",
        picks="--selectprojects --projects --roots --testmatch --testregex",
        drops="""--onlychanged --onlyfailures --lastcommit --changedfileswithancestor --findrelatedtests
        --watch --ignoreprojects --testpathignorepatterns --modulepathignorepatterns --listtests
        --collecttests --showconfig --clearcache --help --version""",
        names="--testpathpatterns",
        enters="--rootdir",
        cuts="--shard",
    ),
    stops=_flags("--bail"),
)

VITEST = Runner(
    name="vitest",
    aliases=_aliases("-t=--testnamepattern -r=--root -c=--config -h=--help -v=--version"),
    switches=_flags(
        """-w --watch --run --ui --open --help --version --hideskippedtests --coverage --coverage.enabled
        --coverage.clean --coverage.reportonfailure --coverage.skipfull --isolate --globals --dom
        --browser.enabled --browser.headless --fileparallelism --passwithnotests --logheapusage --allowonly
        --detectasyncleaks --dangerouslyignoreunhandlederrors --sequence.shuffle --sequence.concurrent
        --expandsnapshotdiff --disableconsoleintercept --typecheck --typecheck.enabled --typecheck.only
        --cache --printconsoletrace --includetasklocation --clearscreen --standalone --clearcache
        --stricttags"""
    ),
    valued=_flags(
        """--testnamepattern --root --dir --config --reporter --outputfile --outputfile.json
        --outputfile.junit --exclude --project --shard --changed --tagsfilter --bail --environment
        --attachmentsdir --coverage.include --coverage.exclude --coverage.reportsdirectory
        --typecheck.tsconfig"""
    ),
    others=_flags(
        """-u --update --api --silent --mode --browser --pool --pooloptions --execargv --vmmemorylimit
        --maxworkers --minworkers --sequence --inspect --inspectbrk --testtimeout --hooktimeout --retry --diff
        --slowtestthreshold --teardowntimeout --maxconcurrency --expect --color --configloader --mergereports
        --experimental --workspace --reporters run watch dev"""
    ),
    # The names with no dash are its commands.
    effects=_effects(
        matches="--testnamepattern",
        picks="--project",
        drops="""--exclude --changed --tagsfilter --typecheck.only --listtags --clearcache --standalone --help
        --version related list bench""",
        enters="--root --dir",
        cuts="--shard",
    ),
    stops=_flags("--bail"),
)

PLAYWRIGHT = Runner(
    name="playwright",
    aliases=_aliases("-g=--grep -G=--grep-invert -c=--config -j=--workers -h=--help"),
    switches=_flags(
        """-x --fail-on-flaky-tests --forbid-only --fully-parallel --headed --ignore-snapshots --last-failed
        --list --pass-with-no-tests --quiet --ui --help"""
    ),
    valued=_flags(
        """--grep --grep-invert --config --workers --max-failures --only-changed --output --reporter
        --add-reporter --shard --test-list --test-list-invert --last-failed-file --tsconfig"""
    ),
    lists=_flags("--project"),
    others=_flags(
        """-u --browser --debug --global-timeout --repeat-each --retries --run-agents --shuffle --timeout
        --trace --ui-host --ui-port --update-snapshots --update-source-method"""
    ),
    effects=_effects(
        matches="--grep --grep-invert --test-list-invert",
        picks="--project",
        drops="--last-failed --only-changed --no-deps --list --ui --help",
        cuts="--shard --test-list",
    ),
    stops=_flags("-x --max-failures"),
)

GO = Runner(
    name="go",
    variable="GOFLAGS",
    switches=_flags(
        """-a -c -n -v -x -h -args -artifacts -asan -benchmem -buildvcs -cover -failfast -fullpath -json
        -linkshared -modcacherw -msan -race -short -trimpath -work"""
    ),
    valued=_flags(
        """-C -o -run -skip -list -count -bench -fuzz -coverpkg -coverprofile -outputdir -exec -toolexec
        -asmflags -gcflags -ldflags -modfile -overlay -pgo -pkgdir -tags -trace"""
    ),
    effects=_effects(matches="-run -skip -short -list", drops="-c -n -h", enters="-C"),
    stops=_flags("-failfast"),
)

# The wrappers run no test themselves. Their flags choose among environments, sessions or packages.
TOX = Runner(
    name="tox",
    aliases=_aliases("-n=--notest"),
    switches=_flags("-r -v -q --notest"),
    valued=_flags("-e --skip-env"),
    lists=_flags("-m -f"),
    effects=_effects(picks="-e -m", matches="-f --skip-env", drops="--notest"),
    stops=frozenset(),
)

NOX = Runner(
    name="nox",
    aliases=_aliases(
        """-s=--sessions -e=--sessions --session=--sessions -p=--pythons --python=--pythons -t=--tags
        -k=--keywords -P=--force-pythons --force-python=--force-pythons -l=--list --list-sessions=--list"""
    ),
    switches=_flags("-r -R -v -x --install-only --list"),
    valued=_flags("--keywords"),
    lists=_flags("--sessions --pythons --tags --force-pythons"),
    effects=_effects(
        picks="--sessions --pythons --tags --force-pythons",
        matches="--keywords",
        drops="--install-only --list",
    ),
    stops=frozenset(),
)

# pnpm, yarn, bun and turbo share these.
NPM = Runner(
    name="npm",
    aliases=_aliases("-F=--filter -w=--workspace"),
    switches=_flags("-r --affected"),
    valued=_flags("--filter --workspace"),
    effects=_effects(picks="--filter --workspace", drops="--affected"),
    stops=frozenset(),
)
