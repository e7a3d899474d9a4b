import { getCsrfToken } from "../common/csrf";
import { createElement, requireElement } from "../common/dom";
import { refreshElements } from "./auto-refresh";
import { groupUploadFiles } from "./upload-batches";
import { renderUploadResult, type UploadResult } from "./upload-report";

/** Make `form` a drop zone that uploads one recording at a time to its `data-upload` URL. */
export function initUploadForm(form: HTMLFormElement): void {
  const fileInput = requireElement("input[type=file]", HTMLInputElement, form);
  const uploadList = createElement("ul", { className: "rows uploads", ariaLive: "polite" });
  const confirmUnload = (event: Event) => event.preventDefault();
  let queue = Promise.resolve();
  let pendingCount = 0;
  form.after(uploadList);

  function enqueueFiles() {
    const files = [...(fileInput.files ?? [])];
    const otherFields = [...new FormData(form)].filter(([name]) => name !== fileInput.name);
    fileInput.value = "";
    for (const batch of groupUploadFiles(files)) {
      const body = new FormData();
      for (const [name, value] of otherFields) body.append(name, value);
      for (const file of batch) body.append(fileInput.name, file);
      const label = batch.map((file) => file.name).join(" + ");
      const progressBar = createElement("progress", { value: 0, ariaLabel: label });
      uploadList.append(
        createElement("li", {}, createElement("bdi", { className: "grow" }, label), progressBar),
      );
      pendingCount += 1;
      addEventListener("beforeunload", confirmUnload);
      queue = queue.then(async () => {
        const results = await uploadBatch(form.dataset.upload ?? "", body, progressBar);
        const jobsUrl = form.dataset.jobs ?? "";
        progressBar.replaceWith(
          ...results.map((result) => renderUploadResult(result, jobsUrl, results.length > 1)),
        );
        if (--pendingCount === 0) removeEventListener("beforeunload", confirmUnload);
        await refreshElements(["recordings"]);
      });
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    enqueueFiles();
  });
  form.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  form.addEventListener("dragleave", () => form.classList.remove("dragging"));
  form.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    fileInput.files = event.dataTransfer?.files ?? null;
    enqueueFiles();
  });
}

// This uses XMLHttpRequest because `fetch` cannot report upload progress.
function uploadBatch(
  url: string,
  body: FormData,
  progressBar: HTMLProgressElement,
): Promise<UploadResult[]> {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.setRequestHeader("X-CSRFToken", getCsrfToken());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => {
      progressBar.value = total ? loaded / total : 0;
    };
    request.onloadend = () => {
      const response = request.response as { results?: UploadResult[]; detail?: string } | null;
      const detail =
        response?.detail ??
        (request.status === 413
          ? gettext("The file is larger than the server accepts.")
          : gettext("The upload broke off. Check your connection and try again."));
      resolve(response?.results ?? [{ outcome: "failed", detail }]);
    };
    request.send(body);
  });
}
