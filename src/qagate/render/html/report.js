"use strict";
const root = document.documentElement;
root.classList.add("scripted");

const byId = (id) => document.getElementById(id);
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function once(make) {
  let made;
  return () => (made ??= make());
}

// Evidence reaches the page only as text, never as markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// The address is `#TARGET?FILTERS`, where the target is a section, a finding or an obligation.
const address = {
  read() {
    const [target, ...filters] = location.hash.slice(1).split("?");
    // Unlike decodeURIComponent, this takes a stray `%` as it is.
    const decoded = new URLSearchParams(`id=${target.replace(/[+&]/g, encodeURIComponent)}`).get("id");
    return { target: decoded, filters: new URLSearchParams(filters.join("?")) };
  },
  write(target, { isNewEntry = false } = {}) {
    const filters = String(new URLSearchParams(lists.flatMap((list) => list.settings())));
    const hash = `#${encodeURIComponent(target).replace(/%(40|3A|2F)/g, decodeURIComponent)}${filters && "?"}${filters}`;
    if (isNewEntry) history.pushState({ canGoBack: true }, "", hash);
    else history.replaceState(history.state ?? {}, "", hash);
  },
};

// Each obligation, by the number on its chip. Its steps are places in a table, since most are shared.
const cells = once(() => {
  const { steps, paths } = JSON.parse(byId("paths").textContent);
  return paths.map(([id, title, state, levels, own]) => ({ id, title, state, levels, steps: own.map((at) => steps[at]) }));
});

// A scenario may be named like a section, and then a closing `@` tells them apart.
const cellTarget = ({ id }) => (byId(id) ? `${id}@` : id);

function stepValue([label, text, aside], isFirstMessage) {
  if (label !== "it said") return element("dd", element("span", text), ...(aside ? [" ", element("code", aside)] : []));
  if (!aside) return element("dd", element("pre", text));
  const folded = element("details", element("summary", aside), element("pre", text));
  folded.open = isFirstMessage;
  return element("dd", folded);
}

function openPath({ id, title, steps }) {
  const dialog = byId("path");
  const firstMessage = steps.findIndex(([label]) => label === "it said");
  byId("path-id").textContent = id;
  byId("path-title").textContent = title;
  dialog.querySelector("dl").replaceChildren(
    ...steps.flatMap((step, index) => {
      const value = stepValue(step, index === firstMessage);
      value.dataset.label = step[0];
      return step[0] ? [element("dt", step[0]), value] : [value];
    }),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function closePath() {
  if (history.state?.canGoBack) return history.back();
  byId("path").close();
  address.write("");
}

const searchTexts = new WeakMap();
function searchText(owner, parts) {
  if (!searchTexts.has(owner)) searchTexts.set(owner, parts().join(" ").toLowerCase());
  return searchTexts.get(owner);
}

// The [data-item]s of a [data-list]: searched, and shown a page at a time.
class List {
  constructor(box) {
    this.box = box;
    this.controls = all(box, ".toolbar :is(input, select)");
    [this.status, this.more] = ["output", ".more"].map((selector) => box.querySelector(selector));
    this.first = all(box, "[data-item]");
    this.count = Number(box.dataset.count);
    this.limit = this.first.length;
    this.holder = this.first[0].parentNode;
    // The rest are in a <noscript>, which costs a browser nothing until it is parsed here.
    this.items = once(() => {
      const rest = document.createElement("template");
      rest.innerHTML = box.querySelector("noscript")?.textContent ?? "";
      return [...this.first, ...all(rest.content, "[data-item]")];
    });
    box.querySelector(".toolbar")?.addEventListener("input", () => this.refilter());
    box.querySelector(".clear")?.addEventListener("click", () => {
      this.set(new URLSearchParams());
      this.refilter();
      this.controls[0].focus();
    });
    this.more?.addEventListener("click", () => this.showMore());
  }

  key = (control) => `${this.box.dataset.list}.${control.name}`;
  active = () => this.controls.filter((one) => (one.type === "checkbox" ? one.checked : one.value.trim()));
  settings = () => this.active().map((control) => [this.key(control), control.value]);

  set(filters) {
    for (const control of this.controls) {
      const values = filters.getAll(this.key(control));
      if (control.type === "checkbox") control.checked = values.includes(control.value);
      else control.value = values[0] ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
  }

  refilter() {
    this.limit = this.first.length;
    this.linked = undefined;
    this.update();
    address.write(this.box.closest("section").id);
  }

  showMore() {
    const before = this.limit;
    this.limit += Math.max(4 * this.first.length, 40);
    this.update();
    this.holder.children[before]?.querySelector("button:not([hidden]), summary")?.focus();
  }

  // One that is linked to is shown even if it lies past the page, or outside the filter.
  reveal(target) {
    const isWanted = (item) => item.dataset.link === target;
    this.linked = this.first.find(isWanted) ?? this.items().find(isWanted);
    if (this.linked) this.update();
    return this.linked;
  }

  matching(words) {
    const text = (item) => searchText(item, () => all(item, "*").flatMap(ownText));
    return this.items().filter((item) => words.every((word) => text(item).includes(word)));
  }

  tally = (found) => `${number(found.length)} of ${number(this.count)}`;

  update(limit = this.limit) {
    const active = this.active();
    const words = (this.controls[0]?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const found = active.length ? this.matching(words) : limit > this.first.length ? this.items() : this.first;
    const shown = found.slice(0, limit);
    if (this.linked && !shown.includes(this.linked)) shown.push(this.linked);
    const now = this.holder.children;
    // Putting the same ones back would lose the focus.
    if (shown.length !== now.length || shown.some((item, at) => item !== now[at])) this.holder.replaceChildren(...shown);
    this.box.classList.toggle("filtered", active.length > 0);
    if (this.status) this.status.value = active.length ? `${this.tally(found)}, filtered by ${filterText(active)}` : this.status.defaultValue;
    if (!this.more) return;
    const left = (active.length ? found.length : this.count) - shown.length;
    this.more.hidden = left <= 0;
    this.more.textContent = `Show more (${number(left)} left)`;
  }
}

const ownText = (one) => (one.matches(".control") ? [] : [...one.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data));

// `state stale or missing; level L3`.
function filterText(controls) {
  const chosen = (one) => (one.type === "search" ? `“${one.value.trim()}”` : (one.selectedOptions?.[0] ?? one.labels[0]).textContent.trim());
  const byName = Map.groupBy(controls, (control) => control.name);
  return [...byName].map(([name, own]) => `${name} ${own.map(chosen).join(" or ")}`).join("; ");
}

// The map's filters choose cells: all that is asked must hold of one cell, and its row shows only those.
class ScenarioMap extends List {
  chosen = (name) => this.active().filter((control) => control.name === name).map((control) => control.value.toLowerCase());

  matching(typed) {
    const [states, levels, priorities, owners, [show]] = ["state", "level", "priority", "owner", "show"].map(this.chosen);
    // A level's name means that level, and not a test or a message that happens to hold its letters.
    const levelNames = all(this.box, "[name=level]").map((control) => control.value.toLowerCase());
    const words = typed.filter((word) => !levelNames.includes(word));
    levels.push(...typed.filter((word) => levelNames.includes(word)));
    const allows = (wanted, ...values) => !wanted.length || values.some((value) => wanted.includes(value.toLowerCase()));
    const isMatch = (row, chip) => {
      const cell = cells()[chip.dataset.path];
      const text = () => searchText(cell, () => [row.cells[0].textContent, cell.id, ...cell.steps.flatMap((step) => step.slice(1))]);
      return (
        allows(priorities, row.dataset.priority) &&
        allows(owners, row.dataset.owner ?? "") &&
        (!show || chip.classList.contains(show) || row.dataset.show.split(" ").includes(show)) &&
        allows(states, cell.state) &&
        allows(levels, ...cell.levels) &&
        words.every((word) => text().includes(word))
      );
    };
    this.cellsFound = 0;
    return this.items().filter((row) => {
      const kept = all(row, "[data-path]").filter((chip) => !chip.toggleAttribute("data-unmatched", !isMatch(row, chip)));
      this.cellsFound += kept.length;
      return kept.length > 0;
    });
  }

  tally = (found) => `${plural(this.cellsFound, "cell")} in ${number(found.length)} of ${plural(this.count, "scenario")}`;
}

let lists = [];

// Makes the page what its address says. The controls are set from it too, so they and the lists always agree.
function follow() {
  const { target, filters } = address.read();
  for (const list of lists) {
    list.set(filters);
    list.update();
  }
  let place = target && byId(target);
  const cell = target && !place && cells().find((one) => cellTarget(one) === target);
  if (cell) return openPath(cell);
  byId("path").close();
  if (target && !place) {
    for (const list of lists.filter((one) => one.first[0].dataset.link)) place ||= list.reveal(target);
    if (place) place.open = true;
  }
  // Where the reader has been before, the browser brings back the scroll position.
  if (place && !history.state) place.scrollIntoView();
}

async function copyLink(button) {
  const finding = button.closest("[data-link]");
  if (!button.closest("dialog")) address.write(finding?.dataset.link ?? button.closest("section").id);
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    button.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 3000);
}

function onClick(event) {
  const clicked = (selector) => event.target.closest(selector);
  if (clicked("[data-path]")) {
    const cell = cells()[clicked("[data-path]").dataset.path];
    address.write(cellTarget(cell), { isNewEntry: true });
    openPath(cell);
  } else if (clicked(".copy")) {
    copyLink(clicked(".copy"));
  } else if (clicked("#path-close")) {
    closePath();
  } else if (clicked("[data-link] > summary")) {
    const finding = clicked("[data-link]");
    // The click has not yet toggled it.
    if (!finding.open) address.write(finding.dataset.link);
    else if (address.read().target === finding.dataset.link) address.write(finding.closest("section").id);
  } else if (clicked("nav a") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    // The link as it is written would drop the filters.
    event.preventDefault();
    const section = byId(clicked("nav a").hash.slice(1));
    address.write(section.id, { isNewEntry: true });
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  }
}

function neighbour(chip, key) {
  const row = chip.closest("tr");
  const chipsIn = (parent) => all(parent, "button").filter((one) => one.checkVisibility());
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const chips = chipsIn(row);
    return chips[chips.indexOf(chip) + (key === "ArrowLeft" ? -1 : 1)];
  }
  const next = key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling;
  return next && (chipsIn(next.cells[chip.closest("td").cellIndex])[0] ?? chipsIn(next)[0]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.startsWith("Arrow") && event.target.matches(".map button")) {
    event.preventDefault();
    neighbour(event.target, event.key)?.focus();
  } else if (event.key === "/" && !event.target.matches("[type=search], select")) {
    const search = document.querySelector("#map [type=search]") ?? document.querySelector("[type=search]");
    if (!search) return;
    event.preventDefault();
    search.focus();
  }
}

function setUpTheme() {
  const button = byId("theme");
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  button.setAttribute("aria-pressed", isDark);
  button.addEventListener("click", () => {
    isDark = !isDark;
    root.dataset.theme = isDark ? "dark" : "light";
    button.setAttribute("aria-pressed", isDark);
  });
}

function setUpLists() {
  const boxes = all(document, "[data-list]:has([data-item])");
  // Two checks of one kind have lists of one name, and each needs its own in the address.
  for (const [name, own] of Map.groupBy(boxes, (box) => box.dataset.list)) {
    own.slice(1).forEach((box, index) => (box.dataset.list = `${name}-${index + 2}`));
  }
  lists = boxes.map((box) => new (box.id === "map" ? ScenarioMap : List)(box));
  addEventListener("beforeprint", () => lists.forEach((list) => list.update(Infinity)));
  addEventListener("afterprint", () => lists.forEach((list) => list.update()));
}

document.addEventListener("DOMContentLoaded", () => {
  setUpTheme();
  setUpLists();
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick);
  byId("path").addEventListener("cancel", (event) => {
    event.preventDefault();
    closePath();
  });
  addEventListener("popstate", follow);
  follow();
});
