import { expect, test } from "vitest";
import { computeCoverage } from "../../../src/editor/playback/waveform-canvas";

test("coverage is the fraction of each bin that the ranges overlap", () => {
  const fractions = computeCoverage([{ start: 15, end: 30 }], { start: 0, end: 40 }, 4);
  expect([...fractions]).toEqual([0, 0.5, 1, 0]);
});
