import { createElement, requireElement } from "../../common/dom";
import { renameSpeaker } from "../api/endpoints";
import { assignSpeaker, checkLines, getSelectedWords } from "../commands/structure";
import type { EditorContext } from "../context";
import { joinTokens } from "../model/diff";

/** Open the dialog that sets the speaker of the selected words or segments, or renames one. */
export function openSpeakerDialog(context: EditorContext): void {
  const { store, view } = context;
  if (!view.currentLine || !checkLines(context, [view.currentLine])) return;
  const dialog = requireElement("#speaker-dialog", HTMLDialogElement);
  const errorOutput = requireElement("[role=alert]", HTMLElement, dialog);
  const currentSpeaker = store.speakers.find(({ id }) => id === view.currentLine?.segment.speaker);

  function selectSpeaker(name: string) {
    dialog.close();
    assignSpeaker(context, name);
  }

  function renameCurrentSpeaker(name: string) {
    // The speaker may have had a provisional id when the dialog opened.
    const id = store.speakers.find((speaker) => speaker.name === currentSpeaker?.name)?.id ?? 0;
    if (id <= 0) errorOutput.textContent = gettext("This speaker is not saved yet. Try again.");
    else
      renameSpeaker({ id, name }).then(
        () => {
          dialog.close();
          view.focus();
          context.sync.schedulePoll();
        },
        (error: unknown) => (errorOutput.textContent = (error as Error).message),
      );
  }

  function createSpeakerButton(label: string, name: string) {
    const ariaPressed = String(name === (currentSpeaker?.name ?? ""));
    return createElement(
      "button",
      { type: "button", ariaPressed, onclick: () => selectSpeaker(name) },
      createElement("bdi", {}, label),
    );
  }

  function initNameForm(selector: string, initialName: string, onSubmit: (name: string) => void) {
    const form = requireElement(selector, HTMLFormElement);
    const input = requireElement("input", HTMLInputElement, form);
    input.value = initialName;
    form.onsubmit = (event) => {
      event.preventDefault();
      onSubmit(input.value.trim());
    };
    return form;
  }

  requireElement("#speaker-choices", HTMLElement).replaceChildren(
    ...store.speakers.map(({ name }) => createSpeakerButton(name, name)),
    createSpeakerButton(gettext("Not known"), ""),
  );
  initNameForm("#new-speaker", "", selectSpeaker);
  const currentName = currentSpeaker?.name ?? "";
  initNameForm("#rename-speaker", currentName, renameCurrentSpeaker).hidden = !currentSpeaker;
  const text = joinTokens(getSelectedWords(view.selectedRanges));
  requireElement("#speaker-scope", HTMLElement).hidden = !!text;
  requireElement("#speaker-words", HTMLElement).hidden = !text;
  requireElement("#speaker-words bdi", HTMLElement).textContent = text;
  errorOutput.textContent = "";
  dialog.showModal();
}
