import { ApiError, requestJson } from "../api/client";
import type { TimeRange } from "../model/types";

const FIRST_POLL_DELAY_MS = 150;
const MAX_POLL_DELAY_MS = 2000;
const POLL_DELAY_FACTOR = 1.4;
const TIMEOUT_MS = 60_000;

/** Text that could replace consecutive words. Fields in snake_case have the API's JSON names. */
export interface Suggestion extends TimeRange {
  word_ids: number[];
  old_text: string;
  text: string;
}

export interface Repetition extends Suggestion {
  name: string;
}

export const getAlternatives = (segmentId: number, wordId: number, isObsolete: () => boolean) =>
  pollSuggestions<Suggestion>(`segments/${segmentId}/words/${wordId}/alternatives/`, isObsolete);

export const getRepetitions = (editKey: string, isObsolete: () => boolean) =>
  pollSuggestions<Repetition>(`edits/${editKey}/repetitions/`, isObsolete);

/** Return undefined after an error or a timeout. Suggestions are optional, so neither is shown. */
async function pollSuggestions<Item>(
  path: string,
  isObsolete: () => boolean,
): Promise<Item[] | undefined> {
  const deadline = performance.now() + TIMEOUT_MS;
  let delay = FIRST_POLL_DELAY_MS;
  while (!isObsolete() && performance.now() < deadline) {
    try {
      const { suggestions } = await requestJson<{ suggestions: Item[] | null }>("GET", path);
      if (suggestions) return isObsolete() ? undefined : suggestions;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!error.isTransient) break;
      delay = Math.max(MAX_POLL_DELAY_MS, 1000 * error.retryAfterSeconds);
    }
    await new Promise((resolve) => setTimeout(resolve, delay));
    delay = Math.min(delay * POLL_DELAY_FACTOR, MAX_POLL_DELAY_MS);
  }
  return undefined;
}
