import "./suggestions.css";
import { EditorView } from "@codemirror/view";
import type { EditorContext } from "../context";
import { isApplied, isInFlight, type Submission } from "../model/transcript-line";
import { AlternativesTooltip } from "./alternatives-tooltip";
import { getRepetitions } from "./api";
import { getShortcutDigit } from "./controls";
import { RepetitionBar } from "./repetition-bar";

export function installSuggestions(context: EditorContext): void {
  const { store, view, recording } = context;
  const tooltip = new AlternativesTooltip(context);
  const bar = new RepetitionBar(context);
  const collectAppliedEditKeys = createAppliedEditTracker(context);
  const getRestrictions = () => JSON.stringify(recording.restricted);
  let [revision, restrictions] = [store.revision, getRestrictions()];

  const offerRepetitions = async (editKey: string) => {
    if (bar.editKeys.has(editKey)) return;
    const initialRestrictions = restrictions;
    const repetitions = await getRepetitions(editKey, () => restrictions !== initialRestrictions);
    if (repetitions) bar.addRepetitions(repetitions);
  };
  const listener = EditorView.updateListener.of(({ docChanged, state }) => {
    const isEditable = !state.readOnly && !context.isUnavailable;
    // The corrected name itself may be in a newly restricted passage.
    const mustClose = !isEditable || restrictions !== getRestrictions();
    const hasChanged = docChanged || revision !== store.revision;
    [revision, restrictions] = [store.revision, getRestrictions()];
    if (bar.isVisible && mustClose) bar.closeBar();
    else if (bar.isVisible && hasChanged) bar.render();
    tooltip.updateTarget(isEditable && !bar.isReviewing);
    for (const editKey of collectAppliedEditKeys()) void offerRepetitions(editKey);
  });
  view.addExtension([tooltip.extension, listener]);

  addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const digit = getShortcutDigit(event);
    const action = (() => {
      if (event.key === "F9" && bar.isVisible) return () => bar.playRepetition();
      if (digit === 1 && bar.isReviewing) return () => bar.acceptRepetition();
      if (digit === 2 && bar.isReviewing) return () => bar.skipRepetition();
      return digit && tooltip.hasTarget ? () => tooltip.chooseAlternative(digit - 1) : undefined;
    })();
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}

/** Return a function that yields the keys of the corrections applied since its last call. */
function createAppliedEditTracker({ store }: EditorContext): () => string[] {
  // The store drops a submission as soon as it is applied, so each is noted while it is in flight.
  const seenSubmissions = new WeakSet<Submission>();
  let corrections: Submission[] = [];
  return () => {
    for (const { submissions, serverText } of store.trackedLines) {
      for (const submission of submissions) {
        if (seenSubmissions.has(submission)) continue;
        seenSubmissions.add(submission);
        if (submission.text !== serverText) corrections.push(submission);
      }
    }
    const appliedKeys = corrections.filter(isApplied).map(({ request }) => request.key);
    corrections = corrections.filter((item) => isInFlight(item) && !isApplied(item));
    return appliedKeys;
  };
}
