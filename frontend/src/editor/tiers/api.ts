import { requestJson } from "../api/client";

export interface Annotation {
  /** Null only in the result of a save that created nothing. */
  id: number | null;
  /** The tier's label. */
  tier: string;
  segment: number | null;
  start: number;
  text: string;
}

export interface AnnotationUpdates {
  version: number;
  tiers: string[];
  annotations: Annotation[];
  removed: number[];
}

export interface AnnotationEdit {
  id: number | null;
  segment: number;
  tier: string;
  text: string;
  base_text: string;
}

export interface SaveResult {
  conflict: boolean;
  annotation: Annotation;
}

export interface Revision {
  tier: string;
  old_text: string;
  text: string;
  author: string | null;
  /** The import or undo that made the revision. */
  change: number | null;
  created: string;
}

export const getAnnotationUpdates = (recordingId: number, since: number) =>
  requestJson<AnnotationUpdates>("GET", `recordings/${recordingId}/annotations/?since=${since}`);

export const saveAnnotation = (recordingId: number, edit: AnnotationEdit) =>
  requestJson<SaveResult>("POST", `recordings/${recordingId}/annotations/`, edit);

export const addTier = (recordingId: number, name: string) =>
  requestJson<null>("POST", `recordings/${recordingId}/tiers/`, { name });

export const listRevisions = (segmentId: number) =>
  requestJson<{ results: Revision[] }>("GET", `segments/${segmentId}/annotation-history/`);
