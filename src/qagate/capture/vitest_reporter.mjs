// A Vitest reporter for what its JSON report leaves out. `qagate run` copies it, and exit_causes.py reads
// the file that it writes beside that copy.
import { writeFileSync } from "node:fs";

const METRICS = ["lines", "functions", "branches", "statements", "100"];

// Thresholds may also be given for each glob.
const hasThreshold = (settings) =>
  Object.entries(settings ?? {}).some(([key, value]) =>
    typeof value === "object" ? hasThreshold(value) : METRICS.includes(key) && Boolean(value),
  );

// A file or a `describe` has errors of its own when a hook throws or a snapshot is obsolete.
const groupErrors = (task) =>
  task.tasks ? [...(task.result?.errors ?? []), ...task.tasks.flatMap(groupErrors)] : [];

export default class {
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  // The only such hook before Vitest 3.
  onFinished(files = [], errors = []) {
    const { config, isCancelling } = this.vitest;
    const unhandled = config.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    const notes = {
      errors: [...unhandled, ...files.flatMap(groupErrors)].map((error) => String(error?.message ?? error)),
      has_threshold: Boolean(config.coverage?.enabled) && hasThreshold(config.coverage.thresholds),
      was_cancelled: Boolean(isCancelling),
    };
    writeFileSync(new URL("qagate_vitest.json", import.meta.url), JSON.stringify(notes));
  }
}
