import { KeyedDraftStorage } from "../model/drafts/keyed-draft-storage";
import type { TimeRange } from "../model/types";

/** Typed text that the server does not have yet. Its field names are stored in users' browsers. */
export interface AnnotationDraft extends TimeRange {
  key: string;
  id: number | null;
  segment: number;
  tier: string;
  text: string;
  /** The saved text that `text` replaces. */
  baseText: string;
  /** Texts that were sent without a response, and so may have been saved. */
  sentTexts: string[];
  /** The saved text is no longer `baseText`, and the user has to choose a version. */
  hasConflict?: boolean;
}

export class AnnotationDraftStorage extends KeyedDraftStorage<AnnotationDraft> {
  constructor(storage: Storage, userId: number | undefined, recordingId: number) {
    super(storage, userId, recordingId, "annotation");
  }
}
