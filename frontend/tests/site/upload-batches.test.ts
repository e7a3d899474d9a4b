import { expect, test } from "vitest";
import { groupUploadFiles } from "../../src/site/upload-batches";

const groupNames = (...names: string[]) =>
  groupUploadFiles(names.map((name) => ({ name }))).map((batch) => batch.map((file) => file.name));

test("a recording is batched with its same-name transcript", () => {
  expect(groupNames("b.vtt", "a.mp3", "B.WAV", "tape.1.sub.js", "tape.1.ogg")).toEqual([
    ["a.mp3"],
    ["B.WAV", "b.vtt"],
    ["tape.1.ogg", "tape.1.sub.js"],
  ]);
});

test("an unpaired transcript is sent alone, so that the server reports the error", () => {
  expect(groupNames("a.mp3", "c.json")).toEqual([["a.mp3"], ["c.json"]]);
});

test("names are paired regardless of Unicode normalization", () => {
  expect(groupNames("r\u030cec\u030c.mp3", "řeč.vtt")).toHaveLength(1);
});

test("a transcript with a longer name is paired with the longest matching stem", () => {
  expect(groupNames("talk.mp3", "talk.2.mp3", "talk.en.vtt", "talk.2.mp3.vtt")).toEqual([
    ["talk.mp3", "talk.en.vtt"],
    ["talk.2.mp3", "talk.2.mp3.vtt"],
  ]);
});

test("a metadata spreadsheet is sent last", () => {
  expect(groupNames("a.csv", "a.mp3")).toEqual([["a.mp3"], ["a.csv"]]);
});
