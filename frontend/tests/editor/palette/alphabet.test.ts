import { expect, test } from "vitest";
import { collectCharacters, composeInput } from "../../../src/editor/palette/alphabet";

test("the table's characters precede the transcript's special letters", () => {
  const texts = ["Ŋa a\u0301 ɛ\u0301", "plain", "да ω"];
  expect(collectCharacters(["ω", "\u0301"], texts)).toEqual(["ω", "\u0301", "á", "ɛ\u0301", "ŋ"]);
});

test.each([
  ["na", "\u0301", "á", 1],
  ["nɛ", "\u0301", "ɛ\u0301", 1],
  ["né", "\u0323", "\u1eb9\u0301", 1],
  ["na", "ŋ", "ŋ", 0],
])("after %s, typing %s inserts %s", (textBefore, character, text, replacedLength) => {
  expect(composeInput(textBefore, character)).toEqual({ text, replacedLength });
});
