import "./tiers.css";
import { EditorView } from "@codemirror/view";
import { requireElement } from "../../common/dom";
import type { EditorContext } from "../context";
import { AnnotationStore } from "./annotation-store";
import { AnnotationSync } from "./annotation-sync";
import { AnnotationDraftStorage } from "./draft-storage";
import { TierDialog } from "./tier-dialog";
import { TierWidgets } from "./tier-widgets";

/** Show translations and notes under the sentences, and add the dialog that manages them. */
export function installTiers(context: EditorContext): void {
  const { recording, view } = context;
  const storage = new AnnotationDraftStorage(localStorage, recording.user?.id, recording.id);
  const store = new AnnotationStore(storage);
  let problemCount = 0;
  const render = () => {
    widgets.setVisibleLabels(dialog.visibleLabels);
    const previousCount = problemCount;
    problemCount = [...store.drafts].filter(
      (draft) => draft.hasConflict || store.errors.has(draft),
    ).length;
    if (problemCount <= previousCount) return;
    const message = dialog.orphanedDrafts.length
      ? gettext("A translation or note was not saved. Open “Translations and notes” to see it.")
      : gettext("A translation or note was not saved. See the message under its sentence.");
    context.showMessage(message, "warning");
  };
  const sync = new AnnotationSync(context, store, render);
  const widgets: TierWidgets = new TierWidgets(context, store, sync);
  const dialog: TierDialog = new TierDialog(context, store, () => {
    render();
    sync.scheduleSync();
  });

  // A split, a join or a lifted restriction moves annotations.
  let { revision } = context.store;
  const listener = EditorView.updateListener.of(() => {
    if (revision !== context.store.revision && store.labels.length) sync.scheduleSync();
    revision = context.store.revision;
  });
  view.addExtension([widgets.extension, listener]);

  requireElement("#open-tiers", HTMLElement).addEventListener("click", () => dialog.openDialog());
  addEventListener("beforeunload", (event) => {
    if (store.hasVolatileText) event.preventDefault();
  });
  sync.scheduleSync();
}
