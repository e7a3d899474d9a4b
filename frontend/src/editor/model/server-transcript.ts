import { generateUuid } from "../../common/uuid";
import {
  type Operation,
  type OperationRequest,
  type Preview,
  previewOperations,
} from "./operations";
import type { EditRequest, Segment, Speaker, TranscriptDelta, Word } from "./types";

/** The changes to the segments that the editor shows. */
export type SegmentUpdate = Pick<TranscriptDelta, "segments" | "removed" | "speakers">;
export type OperationFields = Pick<OperationRequest, "kind" | "speaker" | "start" | "end">;

/** The server's segments, and the user's structure operations that they do not include yet. */
export class ServerTranscript {
  /** Oldest first. */
  operations: Operation[] = [];
  private readonly segments = new Map<number, Segment>();
  private speakers: Speaker[] = [];
  private revision = 0;
  private preview: Preview = new Map();

  applyDelta({ revision, segments, removed, speakers }: TranscriptDelta): SegmentUpdate {
    [this.revision, this.speakers] = [revision, speakers];
    for (const id of removed) this.segments.delete(id);
    for (const segment of segments) this.segments.set(segment.id ?? 0, segment);
    return this.updatePreview([...removed, ...segments.map(({ id }) => id ?? 0)]);
  }

  /** Call after a change to `operations`. `changedIds` are the segments of a new delta. */
  updatePreview(changedIds: number[] = []): SegmentUpdate {
    this.operations = this.operations.filter(
      ({ revision = Infinity, isCancelled }) => isCancelled ?? revision > this.revision,
    );
    const { preview, speakers } = previewOperations(this.operations, this.segments, this.speakers);
    const update: SegmentUpdate = { segments: [], removed: [], speakers };
    for (const id of new Set([...changedIds, ...this.preview.keys(), ...preview.keys()])) {
      const segment = preview.has(id) ? preview.get(id) : this.segments.get(id);
      if (segment) update.segments.push(segment);
      else update.removed.push(id);
    }
    this.preview = preview;
    return update;
  }

  /** Queue an operation on `words` of the shown `segments`, by default on all their words. */
  addOperation(fields: OperationFields, segments: Segment[], words: Word[] = []): Operation {
    let segmentIds = segments.map(({ id }) => id ?? 0);
    const isPreviewed = segmentIds.some((id) => this.preview.has(id));
    if (isPreviewed && !words.length) words = segments.flatMap((segment) => segment.words);
    const word_ids = words.map(({ id }) => id);
    if (isPreviewed && words.length) segmentIds = this.findSegmentIds(word_ids);
    const [segment = 0, ...next_segments] = segmentIds;
    const target = { base_revision: this.revision, segment, next_segments, word_ids };
    const operation = {
      request: { key: generateUuid(), ...fields, ...target },
      wordRanges: words.map(({ start, end }) => ({ start, end })),
      created: Math.max(Date.now(), (this.operations.at(-1)?.created ?? 0) + 1),
    };
    this.operations.push(operation);
    return operation;
  }

  /** Make `request`, which names the shown segments, name those that the server has. */
  resolveSegments(request: EditRequest): EditRequest {
    const { segment, next_segments = [], word_ids, left_id, right_id } = request;
    const neighborId = left_id ?? right_id;
    const isPreviewed = [segment ?? 0, ...next_segments].some((id) => this.preview.has(id));
    if (!isPreviewed || (!word_ids.length && neighborId === null)) return request;
    const [id = 0, ...nextIds] = this.findSegmentIds(word_ids.length ? word_ids : [neighborId]);
    const resolved = { ...request, segment: id, next_segments: nextIds };
    if (word_ids.length) return resolved;
    const words = this.segments.get(id)?.words ?? [];
    const index = words.findIndex((word) => word.id === neighborId) + Number(left_id !== null);
    return {
      ...resolved,
      left_id: words[index - 1]?.id ?? null,
      right_id: words[index]?.id ?? null,
    };
  }

  private findSegmentIds(wordIds: readonly (number | null)[]): number[] {
    const segmentIdsByWord = new Map<number | null, number>();
    for (const [id, { words }] of this.segments) {
      if (this.preview.has(id) || words.some((word) => wordIds.includes(word.id))) {
        for (const word of words) segmentIdsByWord.set(word.id, id);
      }
    }
    return [...new Set(wordIds.flatMap((wordId) => segmentIdsByWord.get(wordId) ?? []))];
  }
}
