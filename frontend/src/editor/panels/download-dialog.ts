import { requireElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { getSelectedTimeRange } from "../commands/playback";
import type { EditorContext } from "../context";

export function openDownloadDialog(context: EditorContext): void {
  const range = getSelectedTimeRange(context);
  const link = requireElement("#clip-link", HTMLAnchorElement);
  link.hidden = !range;
  if (range) {
    const { start, end } = range;
    const timestamps = { start: formatTimestamp(start), end: formatTimestamp(Math.ceil(end)) };
    link.href = `${context.recording.urls.clip}?start=${start.toFixed(3)}&end=${end.toFixed(3)}`;
    link.textContent = interpolate(gettext("Clip from %(start)s to %(end)s"), timestamps, true);
  }
  requireElement("#download-dialog", HTMLDialogElement).showModal();
}
