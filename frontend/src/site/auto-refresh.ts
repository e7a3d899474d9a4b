const FOCUSABLE_SELECTOR = "a[href], button, input, select, textarea, summary";

/** Reload each element that has an id and `data-refresh`, at that interval in seconds. */
export function startAutoRefresh(): void {
  let elapsedSeconds = 0;
  let isRefreshing = false;
  setInterval(() => {
    elapsedSeconds += 1;
    const dueIds = [...document.querySelectorAll<HTMLElement>("[id][data-refresh]")]
      .filter((element) => elapsedSeconds % Number(element.dataset.refresh) === 0)
      .map((element) => element.id);
    if (isRefreshing || document.hidden || !dueIds.length) return;
    isRefreshing = true;
    void refreshElements(dueIds).finally(() => (isRefreshing = false));
  }, 1000);
}

/** Fetch the current page, and replace the elements with these `ids` where they have changed. */
export async function refreshElements(ids: string[]): Promise<void> {
  let newDocument: Document;
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    if (!response.ok) return;
    newDocument = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return; // The next interval retries.
  }
  for (const id of ids) {
    const oldElement = document.getElementById(id);
    const newElement = newDocument.getElementById(id);
    if (oldElement && newElement && !isInUse(oldElement) && !oldElement.isEqualNode(newElement)) {
      replaceElement(oldElement, newElement);
    }
  }
}

function isInUse(element: HTMLElement): boolean {
  const selection = getSelection();
  return (
    !!element.querySelector(":active, :is(input, select, textarea):focus, [aria-pressed=true]") ||
    (selection?.type === "Range" && element.contains(selection.anchorNode))
  );
}

/** Replace `oldElement`, and preserve its focus and the open state of its `details` elements. */
function replaceElement(oldElement: HTMLElement, newElement: HTMLElement): void {
  const focusIndex = [...oldElement.querySelectorAll(FOCUSABLE_SELECTOR)].findIndex((control) =>
    control.matches(":focus"),
  );
  const oldDetails = oldElement.querySelectorAll("details");
  newElement.querySelectorAll("details").forEach((details, index) => {
    details.open = oldDetails[index]?.open ?? details.open;
  });
  oldElement.replaceWith(newElement);
  const controls = newElement.querySelectorAll<HTMLElement>(FOCUSABLE_SELECTOR);
  controls[focusIndex]?.focus({ preventScroll: true });
}
