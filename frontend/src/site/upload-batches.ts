// An RTTM file has no text, but is paired in the same way.
const TRANSCRIPT_PATTERN =
  /\.(vtt|srt|sbv|json|txt|lab|ctm|stm|eaf|trs|textgrid|docx|odt|rtf|rttm|sub\.js)$/i;
const SPREADSHEET_PATTERN = /\.(csv|tsv|xlsx)$/i;

interface NamedFile {
  name: string;
}

const isTranscript = (file: NamedFile) => TRANSCRIPT_PATTERN.test(file.name);
const isSpreadsheet = (file: NamedFile) => SPREADSHEET_PATTERN.test(file.name);
const getNormalizedName = (file: NamedFile) => file.name.normalize().toLowerCase();
const getStemPrefix = (file: NamedFile) => `${getNormalizedName(file).replace(/\.[^.]*$/, "")}.`;
const matchesStem = (transcript: NamedFile, recording: NamedFile) =>
  getNormalizedName(transcript).startsWith(getStemPrefix(recording));

/**
 * Group `files` into one batch per request. A recording is sent with its candidate transcripts,
 * among which the server chooses. An unpaired transcript is sent alone, so that the server reports
 * the error. Metadata spreadsheets are sent last, after the recordings that they describe.
 */
export function groupUploadFiles<File extends NamedFile>(files: File[]): File[][] {
  const transcripts = files.filter(isTranscript);
  const recordings = files.filter((file) => !isTranscript(file) && !isSpreadsheet(file));
  // The longest stem wins: `tape.1.vtt` belongs to `tape.1.mp3` and not to `tape.mp3`.
  const isBestMatch = (transcript: File, recording: File) =>
    matchesStem(transcript, recording) &&
    !recordings.some(
      (other) =>
        matchesStem(transcript, other) &&
        getStemPrefix(other).length > getStemPrefix(recording).length,
    );

  const recordingBatches = recordings.map((recording) => [
    recording,
    ...transcripts.filter((transcript) => isBestMatch(transcript, recording)),
  ]);
  const pairedFiles = new Set(recordingBatches.flat());
  const unpairedTranscripts = transcripts.filter((transcript) => !pairedFiles.has(transcript));
  const singleFiles = [...unpairedTranscripts, ...files.filter(isSpreadsheet)];
  return [...recordingBatches, ...singleFiles.map((file) => [file])];
}
