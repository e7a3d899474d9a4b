import type { TimeRange } from "../model/types";
import type { Annotation, AnnotationUpdates, SaveResult } from "./api";
import type { AnnotationDraft, AnnotationDraftStorage } from "./draft-storage";

/** One text box under a sentence. */
export interface Field {
  segment: number;
  tier: string;
  annotation?: Annotation;
  draft?: AnnotationDraft;
}

/** Normalize `text` as the server does. */
export const normalizeAnnotation = (text: string) =>
  text.trim().split(/\s+/).join(" ").normalize("NFC");

/** The server's translations and notes, with the user's drafts of them. */
export class AnnotationStore {
  version = 0;
  labels: string[] = [];
  readonly drafts: Set<AnnotationDraft>;
  /** Why the server refused a draft. It is sent again after the next change or page load. */
  readonly errors = new WeakMap<AnnotationDraft, string>();
  private readonly volatileDrafts = new Set<AnnotationDraft>();
  private readonly annotations = new Map<number | null, Annotation>();
  private annotationsBySegment = new Map<number | null, Annotation[]>();

  constructor(private readonly storage: AnnotationDraftStorage) {
    this.drafts = new Set(storage.readDrafts());
  }

  /** Whether some typed text is neither on the server nor in localStorage. */
  get hasVolatileText(): boolean {
    return this.volatileDrafts.size > 0;
  }

  applyUpdates({ version, tiers, annotations, removed }: AnnotationUpdates): void {
    this.version = version;
    this.labels = tiers;
    for (const id of removed) this.annotations.delete(id);
    for (const annotation of annotations) this.annotations.set(annotation.id, annotation);
    this.indexAnnotations();
  }

  /** Return the fields of one tier of a segment. There is at least one, which may be empty. */
  getFields(segment: number, tier: string): Field[] {
    const annotations = this.annotationsBySegment.get(segment) ?? [];
    const fields: Field[] = annotations
      .filter((annotation) => annotation.tier === tier)
      .map((annotation) => ({ segment, tier, annotation }));
    for (const draft of this.drafts) {
      if (draft.tier !== tier || this.getDraftSegment(draft) !== segment) continue;
      const field = fields.find(({ annotation }) => !draft.id || annotation?.id === draft.id);
      if (field && !field.draft) field.draft = draft;
      else fields.push({ segment, tier, draft });
    }
    return fields.length ? fields : [{ segment, tier }];
  }

  getDraftSegment(draft: AnnotationDraft): number {
    return this.annotations.get(draft.id)?.segment ?? draft.segment;
  }

  getSavedText(draft: AnnotationDraft): string {
    return this.annotations.get(draft.id)?.text ?? "";
  }

  /** Record that the user typed `text` into `field`, whose segment has the times `range`. */
  setText(field: Field, text: string, { start, end }: TimeRange): void {
    const { segment, tier, annotation } = field;
    const [id, baseText] = [annotation?.id ?? null, annotation?.text ?? ""];
    field.draft ??= { key: "", id, segment, tier, text, baseText, sentTexts: [], start, end };
    field.draft.text = text;
    this.errors.delete(field.draft);
    this.persistDraft(field.draft);
  }

  /** Record that the text of `draft` is being sent, and return that text. */
  markSent(draft: AnnotationDraft): string {
    const text = normalizeAnnotation(draft.text);
    if (!draft.sentTexts.includes(text)) draft.sentTexts.push(text);
    this.persistDraft(draft);
    return text;
  }

  applyResult(draft: AnnotationDraft, { conflict, annotation }: SaveResult): void {
    if (annotation.id && annotation.text) this.annotations.set(annotation.id, annotation);
    else this.annotations.delete(annotation.id);
    this.indexAnnotations();
    if (!this.drafts.has(draft)) return;
    if (normalizeAnnotation(draft.text) === annotation.text) return this.discardDraft(draft);
    // The conflicting text may be this user's own, from a request whose response was lost.
    draft.hasConflict = conflict && !draft.sentTexts.includes(annotation.text);
    Object.assign(draft, { id: annotation.id, baseText: annotation.text, sentTexts: [] });
    this.persistDraft(draft);
  }

  /** Resolve a conflict in favor of `draft`, against the saved text that the user sees. */
  keepDraft(draft: AnnotationDraft): void {
    Object.assign(draft, { hasConflict: false, baseText: this.getSavedText(draft) });
    this.persistDraft(draft);
  }

  discardDraft(draft: AnnotationDraft): void {
    this.drafts.delete(draft);
    this.volatileDrafts.delete(draft);
    this.storage.removeDraft(draft);
  }

  private persistDraft(draft: AnnotationDraft): void {
    this.drafts.add(draft);
    if (this.storage.writeDraft(draft)) this.volatileDrafts.delete(draft);
    else this.volatileDrafts.add(draft);
  }

  private indexAnnotations(): void {
    this.annotationsBySegment = new Map();
    for (const annotation of [...this.annotations.values()].sort((a, b) => a.start - b.start)) {
      const siblings = this.annotationsBySegment.get(annotation.segment) ?? [];
      this.annotationsBySegment.set(annotation.segment, [...siblings, annotation]);
    }
  }
}
