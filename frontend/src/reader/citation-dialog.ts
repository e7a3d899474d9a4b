import { requireElement } from "../common/dom";
import { formatTimestamp } from "../common/timestamps";
import type { TimeRange } from "../editor/model/types";
import { selectByRange, type Excerpt, type Paragraph } from "./paragraphs";
import { createTextRanges } from "./text-ranges";

/** Offers the link, the citation and the embed code of the selection or the current paragraph. */
export class CitationDialog {
  private readonly dialog = requireElement("#citation-dialog", HTMLDialogElement);
  private readonly status = requireElement("[role=status]", HTMLElement, this.dialog);

  constructor(private readonly paragraphs: Paragraph[]) {
    const citeButton = requireElement("#cite-button", HTMLButtonElement);
    // A press would otherwise clear the selection on a touch screen.
    citeButton.addEventListener("mousedown", (event) => event.preventDefault());
    citeButton.addEventListener("click", () => this.openDialog());
    for (const button of this.dialog.querySelectorAll<HTMLElement>("[data-copy]")) {
      button.addEventListener("click", () => void this.copyField(button.dataset.copy ?? ""));
    }
  }

  private getExcerpts(): Excerpt[] {
    const { paragraphs } = this;
    const selection = getSelection();
    const hasSelection = selection && !selection.isCollapsed;
    const excerpts = hasSelection ? selectByRange(paragraphs, selection.getRangeAt(0)) : [];
    if (excerpts.length) return excerpts;
    const paragraph =
      paragraphs.find(({ element }) => element.classList.contains("current")) ?? paragraphs[0];
    return paragraph?.selectWords(() => true) ?? [];
  }

  private getField(id: string): HTMLTextAreaElement {
    return requireElement(`#${id}`, HTMLTextAreaElement, this.dialog);
  }

  private openDialog(): void {
    const { dataset } = this.dialog;
    const excerpts = this.getExcerpts();
    const range = {
      start: Math.min(...excerpts.map(({ start }) => start)),
      end: Math.max(...excerpts.map(({ end }) => end)),
    };
    // An exported page has no URL of its own, and links to wherever it is.
    const link = buildPassageUrl(dataset.readerUrl ?? location.href, range, "passage");
    const times = `${formatTimestamp(range.start)}–${formatTimestamp(range.end)}`;
    const caveat = excerpts.some(hasAutomaticText) ? ` (${dataset.automaticText ?? ""})` : "";
    const quotation = excerpts.map(quoteExcerpt).join("\n");
    this.getField("passage-link").value = link;
    this.getField("passage-citation").value =
      `${quotation}\n\n${dataset.reference ?? ""}, ${times}${caveat}. ${link}`;
    if (dataset.embedUrl) {
      const field = this.getField("passage-embed-code");
      const embedUrl = buildPassageUrl(dataset.embedUrl, range).replace("&", "&amp;");
      field.value = field.defaultValue.replace(dataset.embedUrl, embedUrl);
    }
    const commentLink = this.dialog.querySelector<HTMLAnchorElement>("#comment-link");
    if (commentLink) {
      commentLink.search = `start=${range.start.toFixed(2)}&end=${range.end.toFixed(2)}`;
    }
    this.status.textContent = "";
    this.dialog.showModal();
  }

  private async copyField(id: string): Promise<void> {
    const field = this.getField(id);
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      this.status.textContent = this.status.dataset.successText ?? "";
    } catch {
      // There is no clipboard access over plain HTTP, or in a frame without that permission.
      this.status.textContent = this.status.dataset.failureText ?? "";
    }
  }
}

function buildPassageUrl(pageUrl: string, { start, end }: TimeRange, hash = ""): string {
  const search = `t=${start.toFixed(2)}&end=${end.toFixed(2)}`;
  return Object.assign(new URL(pageUrl), { search, hash }).href;
}

function quoteExcerpt({ paragraph, startOffset, endOffset }: Excerpt): string {
  const text = paragraph.textElement.textContent.slice(startOffset, endOffset).trim();
  return paragraph.speaker ? `${paragraph.speaker}: “${text}”` : `“${text}”`;
}

function hasAutomaticText(excerpt: Excerpt): boolean {
  return createTextRanges(excerpt.paragraph.textElement, excerpt).some(({ startContainer }) =>
    startContainer.parentElement?.closest(".automatic"),
  );
}
