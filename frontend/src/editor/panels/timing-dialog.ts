import { requireElement } from "../../common/dom";
import { formatPreciseTimestamp } from "../../common/timestamps";
import { checkLines, moveSegment } from "../commands/structure";
import type { EditorContext } from "../context";
import type { TimeRange } from "../model/types";

/** How far each slider reaches on either side of its edge. */
const SLIDER_RANGE_SECONDS = 10;

/** Open the dialog that moves the current sentence, by default to the waveform's selection. */
export function openTimingDialog(context: EditorContext): void {
  const { view, player, waveform } = context;
  const line = view.currentLine;
  if (!line || !checkLines(context, [line])) return;
  const dialog = requireElement("#timing-dialog", HTMLDialogElement);
  const form = requireElement("form", HTMLFormElement, dialog);
  const submitButton = requireElement("[type=submit]", HTMLButtonElement, form);
  const { start, end } = waveform.selection ?? line.segment;
  const range = { start, end };

  for (const edge of ["start", "end"] as const) {
    const slider = requireElement(`[name=${edge}]`, HTMLInputElement, form);
    const output = requireElement(`output[for=${slider.id}]`, HTMLOutputElement, form);
    const initialTime = range[edge];
    [slider.min, slider.max] = [`-${SLIDER_RANGE_SECONDS}`, `${SLIDER_RANGE_SECONDS}`];
    slider.value = "0";
    const updateEdge = () => {
      range[edge] = Math.max(0, Math.min(initialTime + slider.valueAsNumber, player.duration));
      output.value = slider.ariaValueText = formatPreciseTimestamp(range[edge]);
      submitButton.disabled = range.start >= range.end;
    };
    slider.oninput = updateEdge;
    updateEdge();
  }

  const closeAndMove = (target?: TimeRange) => {
    dialog.close();
    waveform.setSelection(undefined);
    moveSegment(context, line, target);
  };
  requireElement("bdi", HTMLElement, dialog).textContent = line.serverText;
  requireElement("[name=play]", HTMLElement, form).onclick = () => player.playRange({ ...range });
  requireElement("[name=search]", HTMLElement, dialog).onclick = () => closeAndMove();
  form.onsubmit = (event) => {
    event.preventDefault();
    closeAndMove(range);
  };
  dialog.showModal();
}
