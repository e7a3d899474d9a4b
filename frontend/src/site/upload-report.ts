import { createElement } from "../common/dom";

const JOB_POLL_INTERVAL_MS = 2000;

interface ReadReport {
  file: string;
  /** The last `omissions.length` messages describe the omissions. */
  messages: string[];
  omissions: unknown[];
  first_lines: string[];
}

export interface UploadResult {
  outcome: "queued" | "applied" | "duplicate" | "failed";
  detail: string;
  name?: string;
  job?: number | null;
  report?: ReadReport | null;
}

interface Job {
  state: "queued" | "paused" | "running" | "done" | "failed" | "cancelled";
  status: string;
}

/** The jobs are polled one at a time, in the order in which the server runs them. */
let pollQueue = Promise.resolve();

/** Render the result for one file. It gains the import job's result once there is one. */
export function renderUploadResult(
  result: UploadResult,
  jobsUrl: string,
  showName: boolean,
): HTMLElement {
  const badges = {
    queued: ["success", gettext("Uploaded")],
    applied: ["success", gettext("Applied")],
    duplicate: ["", gettext("Already here")],
    failed: ["error", gettext("Not uploaded")],
  } as const;
  const [variant, label] = badges[result.outcome];
  const { report, job } = result;
  const heading = createElement(
    "p",
    {},
    createElement("span", { className: `badge ${variant}` }, label),
    " ",
    showName && createElement("bdi", {}, `${result.name ?? ""} `),
    !report && result.detail,
  );
  const element = createElement("div", { className: "upload-result" }, heading);
  if (report) element.append(...renderReadReport(report));
  if (job) {
    pollQueue = pollQueue.then(async () => {
      const finishedJob = await waitForJob(`${jobsUrl}${job}/`);
      if (finishedJob) element.append(renderJobResult(finishedJob));
    });
  }
  return element;
}

function renderReadReport(report: ReadReport): HTMLElement[] {
  const noteCount = report.messages.length - report.omissions.length;
  const notes = report.messages.slice(0, noteCount).join(" ");
  const omissions = report.messages.slice(noteCount).map((message) => {
    const badge = createElement("span", { className: "badge warning" }, gettext("Set aside"));
    return createElement("p", {}, badge, " ", message);
  });
  const lines = report.first_lines.map((line) => createElement("p", { dir: "auto" }, line));
  return [
    createElement("p", {}, createElement("bdi", {}, report.file), ": ", notes),
    ...omissions,
    createElement(
      "figure",
      { hidden: !lines.length },
      createElement(
        "figcaption",
        { className: "muted" },
        gettext("First lines, as they were read"),
      ),
      createElement("blockquote", { className: "speech" }, ...lines),
    ),
  ];
}

function renderJobResult({ state, status }: Job): HTMLElement {
  const [variant, label] =
    state === "done" ? ["success", gettext("Imported")] : ["error", gettext("Not imported")];
  const badge = createElement("span", { className: `badge ${variant}` }, label);
  return createElement("p", {}, badge, " ", status);
}

/** Return the job once it has ended, or null if it was removed or may no longer be read. */
async function waitForJob(url: string): Promise<Job | null> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_INTERVAL_MS));
    try {
      const response = await fetch(url, { cache: "no-store" });
      if ([401, 403, 404].includes(response.status)) return null;
      const job = response.ok ? ((await response.json()) as Job) : null;
      if (job && ["done", "failed", "cancelled"].includes(job.state)) return job;
    } catch {
      // The network is down. The next interval retries.
    }
  }
}
