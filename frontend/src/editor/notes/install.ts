import "./notes.css";
import { EditorView } from "@codemirror/view";
import type { EditorContext } from "../context";
import { ChapterDialog, getPendingLabel } from "./chapter-dialog";
import { CommentDialog } from "./comment-dialog";
import { installMarkers, type Marker } from "./markers";

const POLL_INTERVAL_MS = 30_000;

/** Show chapters and comments in the transcript, and activate their dialogs. */
export function installNotes(context: EditorContext, opensChapters: boolean): void {
  const chapters = new ChapterDialog(context, () => updateMarkers());
  const comments = new CommentDialog(context, () => updateMarkers());
  const updateMarkers = installMarkers(context, () => listMarkers(chapters, comments));
  const synchronize = () => {
    void chapters.synchronize();
    void comments.synchronize();
  };

  // A restriction hides chapters and comments, and lifting it shows them.
  let restrictionsJson = JSON.stringify(context.store.restrictedRanges);
  const listener = EditorView.updateListener.of(() => {
    const previousJson = restrictionsJson;
    restrictionsJson = JSON.stringify(context.store.restrictedRanges);
    if (restrictionsJson !== previousJson) synchronize();
  });
  context.view.addExtension(listener);

  setInterval(() => {
    if (!document.hidden) synchronize();
  }, POLL_INTERVAL_MS);
  addEventListener("online", synchronize);
  addEventListener("beforeunload", (event) => {
    if (chapters.hasVolatileText || comments.hasVolatileText) event.preventDefault();
  });
  synchronize();
  if (opensChapters) chapters.openDialog();
}

function listMarkers(chapters: ChapterDialog, comments: CommentDialog): Marker[] {
  const chapterMarkers = chapters.items.map(({ id, start, title, pending }): Marker => ({
    kind: "chapter",
    id,
    time: start,
    label: pending ? getPendingLabel() : gettext("Chapter"),
    text: title,
    onClick: () => chapters.openDialog(id),
  }));
  const openThreads = comments.items.filter(({ resolved }) => !resolved);
  const commentMarkers = openThreads.map(({ id, start, text, replies }): Marker => {
    const count = replies.length + 1;
    return {
      kind: "comment",
      id,
      time: start,
      label: interpolate(
        ngettext("%(count)s comment", "%(count)s comments", count),
        { count },
        true,
      ),
      text: text || (replies[0]?.text ?? ""),
      onClick: () => comments.openDialog(id),
    };
  });
  return [...chapterMarkers, ...commentMarkers];
}
