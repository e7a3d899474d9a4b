import { requireElement } from "../../common/dom";
import type { EditorContext } from "../context";
import { type Direction, getTimeRange } from "../model/navigation";
import type { TimeRange } from "../model/types";

const PADDING_SECONDS = 0.8;

/** Return the time range of the waveform's selection, the text selection, or the current line. */
export function getSelectedTimeRange({ waveform, view }: EditorContext): TimeRange | undefined {
  return waveform.selection ?? getTimeRange(view.selectedRanges);
}

export function replaySelection(context: EditorContext): void {
  const range = getSelectedTimeRange(context);
  if (range) context.player.playRange(range, context.player.isLooping);
}

export function toggleLoop(context: EditorContext): void {
  const range = getSelectedTimeRange(context);
  if (context.player.isLooping) context.player.stopLooping();
  else if (range) context.player.playRange(range, true);
}

export function playWithPadding({ player }: EditorContext, { start, end }: TimeRange): void {
  player.playRange({ start: Math.max(0, start - PADDING_SECONDS), end: end + PADDING_SECONDS });
}

/** Select the next faster (1) or slower (-1) option of the speed control. */
export function stepPlaybackSpeed(direction: Direction): void {
  const select = requireElement("[name=speed]", HTMLSelectElement);
  select.selectedIndex = Math.max(0, Math.min(select.length - 1, select.selectedIndex + direction));
  select.dispatchEvent(new Event("input"));
}
