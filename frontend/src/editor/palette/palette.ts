import { createButton, createElement } from "../../common/dom";
import type { TranscriptView } from "../view/transcript-view";
import { composeInput, formatCharacter } from "./alphabet";

type TextField = HTMLInputElement | HTMLTextAreaElement;

const TEXT_FIELD_SELECTOR = "textarea, input:not([type]), input[type=text], input[type=search]";

/** A toolbar that types special characters at the caret. It is one tab stop. */
export class Palette {
  readonly element = createElement("div", { id: "palette", role: "toolbar" });
  private readonly capitalsButton = createButton("⇧", () => this.setCapitals(!this.hasCapitals));
  private readonly characterButtons: Map<HTMLButtonElement, string>;
  private readonly buttons: HTMLButtonElement[];
  private hasCapitals = false;
  /** The field that had the caret last, unless that was the transcript. */
  private textField: TextField | undefined;

  constructor(
    private readonly view: TranscriptView,
    characters: string[],
  ) {
    this.characterButtons = new Map(
      characters.map((character) => [createButton("", () => this.insert(character)), character]),
    );
    this.buttons = [this.capitalsButton, ...this.characterButtons.keys()];
    this.element.setAttribute("aria-label", gettext("Special letters"));
    this.capitalsButton.setAttribute("aria-label", gettext("Capital letter"));
    this.element.append(...this.buttons);
    this.setCapitals(false);
    this.setTabStop(this.buttons[1]);

    // Keeping the focus in the text keeps its caret, and the on-screen keyboard.
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
    this.element.addEventListener("keydown", (event) => this.handleKeyDown(event));
    document.addEventListener("focusin", ({ target }) => this.trackFocus(target));
  }

  /** Move the focus into the palette, or from it back to the text. */
  toggleFocus(): void {
    if (this.element.contains(document.activeElement)) this.focusText();
    else this.buttons.find(({ tabIndex }) => tabIndex === 0)?.focus();
  }

  private trackFocus(target: EventTarget | null): void {
    if (!(target instanceof HTMLElement)) return;
    if (target.matches(TEXT_FIELD_SELECTOR)) this.textField = target as TextField;
    else if (target === this.view.editorView.contentDOM) this.textField = undefined;
    else if (this.element.contains(target)) this.setTabStop(target);
  }

  private getVisibleTextField(): TextField | undefined {
    return this.textField?.offsetParent ? this.textField : undefined;
  }

  private focusText(): void {
    const textField = this.getVisibleTextField();
    if (textField) textField.focus();
    else this.view.focus({ forTyping: true });
  }

  private insert(lowercaseCharacter: string): void {
    const character = this.applyCase(lowercaseCharacter);
    const textField = this.getVisibleTextField();
    this.focusText();
    if (textField) insertIntoField(textField, character);
    else this.insertIntoTranscript(character);
    this.setCapitals(false);
  }

  private insertIntoTranscript(character: string): void {
    const { editorView } = this.view;
    const { doc, selection, readOnly } = editorView.state;
    if (readOnly) return;
    const { from, to } = selection.main;
    const textBefore = doc.sliceString(doc.lineAt(from).from, from);
    const { text, replacedLength } = composeInput(textBefore, character);
    const start = from - replacedLength;
    editorView.dispatch({
      changes: { from: start, to, insert: text },
      selection: { anchor: start + text.length },
      userEvent: "input.type",
      scrollIntoView: true,
    });
  }

  private handleKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { buttons } = this;
    const index = buttons.findIndex((button) => button === event.target);
    const step = getComputedStyle(this.element).direction === "rtl" ? -1 : 1;
    const indexesByKey: Record<string, number> = {
      ArrowLeft: index - step,
      ArrowRight: (index + step) % buttons.length,
      Home: 0,
      End: -1,
    };
    const nextIndex = indexesByKey[event.key];
    if (nextIndex !== undefined) buttons.at(nextIndex)?.focus();
    else if (event.key === "Escape") this.focusText();
    else return;
    event.preventDefault();
  }

  private setTabStop(element: HTMLElement | undefined): void {
    for (const button of this.buttons) button.tabIndex = button === element ? 0 : -1;
  }

  private setCapitals(hasCapitals: boolean): void {
    this.hasCapitals = hasCapitals;
    this.capitalsButton.setAttribute("aria-pressed", String(hasCapitals));
    for (const [button, character] of this.characterButtons) {
      button.textContent = formatCharacter(this.applyCase(character));
    }
  }

  private applyCase(character: string): string {
    return this.hasCapitals ? character.toUpperCase().normalize() : character;
  }
}

function insertIntoField(field: TextField, character: string): void {
  if (field.readOnly) return;
  const [from, to] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  const { text, replacedLength } = composeInput(field.value.slice(0, from), character);
  field.setRangeText(text, from - replacedLength, to, "end");
  field.dispatchEvent(
    new InputEvent("input", { bubbles: true, inputType: "insertText", data: text }),
  );
}
