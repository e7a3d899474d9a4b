import { createButton, createElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import type { EditorContext } from "../context";
import type { AnnotationStore } from "./annotation-store";
import { addTier, listRevisions, type Revision } from "./api";
import type { AnnotationDraft } from "./draft-storage";

const MAX_TIER_NAME_LENGTH = 60;

/** The dialog that shows, hides and adds tiers, and lists a sentence's revisions. */
export class TierDialog {
  private readonly body = createElement("div");
  private readonly errorOutput = createElement("p", { role: "alert" });
  private readonly dialog: HTMLDialogElement;
  private readonly storageKey: string;
  private readonly hiddenLabels: Set<string>;

  constructor(
    private readonly context: EditorContext,
    private readonly store: AnnotationStore,
    private readonly onChange: () => void,
  ) {
    const title = gettext("Translations and notes");
    const header = createElement(
      "div",
      { className: "page-header" },
      createElement("h2", {}, title),
      createButton(gettext("Close"), () => this.dialog.close(), "subtle"),
    );
    const properties = { id: "tier-dialog", ariaLabel: title };
    this.dialog = createElement("dialog", properties, header, this.errorOutput, this.body);
    document.body.append(this.dialog);
    this.storageKey = `doslova:hidden-tiers:${context.recording.id}`;
    const storedValue = localStorage.getItem(this.storageKey) ?? "[]";
    this.hiddenLabels = new Set(JSON.parse(storedValue) as string[]);
  }

  get visibleLabels(): string[] {
    return this.store.labels.filter((label) => !this.hiddenLabels.has(label));
  }

  /** The drafts that need the user's decision, but have no field in the transcript. */
  get orphanedDrafts(): AnnotationDraft[] {
    const { store, context } = this;
    return [...store.drafts].filter((draft) => {
      if (!draft.hasConflict && !store.errors.has(draft)) return false;
      const segmentId = store.getDraftSegment(draft);
      const hasLine = context.store.lines.some(({ segment }) => segment.id === segmentId);
      const hasField = hasLine && this.visibleLabels.includes(draft.tier);
      return !hasField && !context.store.isRangeRestricted(draft);
    });
  }

  openDialog(): void {
    const { recording, view } = this.context;
    const segmentId = view.currentLine?.segment.id ?? 0;
    const hasHistory = recording.is_member && this.store.labels.length > 0 && segmentId > 0;
    this.errorOutput.textContent = "";
    this.body.replaceChildren(
      ...this.orphanedDrafts.map((draft) => this.createDraftNotice(draft)),
      ...this.store.labels.map((label) => this.createVisibilityControl(label)),
      recording.can_edit ? this.createTierForm() : "",
      hasHistory ? this.createHistory(segmentId) : "",
    );
    this.dialog.showModal();
  }

  private showError(error: unknown): void {
    this.errorOutput.textContent = (error as Error).message;
  }

  private createDraftNotice(draft: AnnotationDraft): HTMLElement {
    const discard = () => {
      this.store.discardDraft(draft);
      notice.remove();
    };
    const reason = this.store.errors.get(draft) ?? gettext("Someone else has changed this.");
    const notice = createElement(
      "div",
      { className: "notice warning" },
      createElement("p", {}, `${formatTimestamp(draft.start)} ${gettext("Not saved.")} ${reason}`),
      createElement("p", { dir: "auto" }, `${draft.tier}: ${draft.text}`),
      createButton(gettext("Discard my text"), discard),
    );
    return notice;
  }

  private createVisibilityControl(label: string): HTMLElement {
    const checked = !this.hiddenLabels.has(label);
    const checkbox = createElement("input", { type: "checkbox", checked });
    checkbox.onchange = () => {
      this.hiddenLabels[checkbox.checked ? "delete" : "add"](label);
      this.onChange();
      localStorage.setItem(this.storageKey, JSON.stringify([...this.hiddenLabels]));
    };
    const text = interpolate(gettext("Show “%(name)s”"), { name: label }, true);
    return createElement("p", {}, createElement("label", {}, checkbox, " ", text));
  }

  private createTierForm(): HTMLElement {
    const input = createElement("input", { id: "tier-name", type: "text", required: true });
    input.maxLength = MAX_TIER_NAME_LENGTH;
    const labelText = gettext("New line under each sentence, such as “Translation”");
    const label = createElement("label", { htmlFor: input.id }, labelText);
    const form = createElement(
      "form",
      { className: "inline" },
      createElement("div", { className: "grow" }, label, input),
      createElement("button", { className: "primary" }, gettext("Add")),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      addTier(this.context.recording.id, input.value).then(
        () => {
          this.dialog.close();
          this.onChange();
        },
        (error: unknown) => this.showError(error),
      );
    };
    return form;
  }

  private createHistory(segmentId: number): HTMLElement {
    const heading = createElement("h3", {}, gettext("Changes under this sentence"));
    const section = createElement("section", {}, heading);
    listRevisions(segmentId).then(
      ({ results }) =>
        section.append(
          results.length
            ? createElement("ul", { className: "rows" }, ...results.map(renderRevision))
            : createElement("p", { className: "muted" }, gettext("There are none yet.")),
        ),
      (error: unknown) => this.showError(error),
    );
    return section;
  }
}

function renderRevision({ tier, old_text, text, author, change, created }: Revision): HTMLElement {
  const date = new Date(created).toLocaleString(document.documentElement.lang);
  const details = [tier, author, change && gettext("import or undo"), date].filter(Boolean);
  const versions = createElement(
    "p",
    { dir: "auto" },
    old_text && createElement("del", {}, old_text),
    " ",
    text && createElement("ins", {}, text),
  );
  const detailLine = createElement("p", { className: "muted" }, details.join(" · "));
  return createElement("li", {}, createElement("div", {}, versions, detailLine));
}
