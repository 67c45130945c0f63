"use strict";

// Move ε along H. Python supplies a frame for each position of the slider; a frame marked
// `above` is the limit from the right at a jump.
Explorers.register("worst-case", ({ names, series, start, frames }) => {
  const { bars, chart, drag, facts, html, line, move, number, panel, panels } = Explorers;
  const { points, scoreBars, slider, status, svg, vector } = Explorers;

  const last = frames.at(-1);
  const { node, x, y, bottom } = chart({
    height: 335,
    label: "The calibration function H against ε",
    xRange: [0, last.eps],
    yRange: [0, 1.04 * last.H || 1],
    xTitle: "ε",
  });
  const place = (frame) => [x(frame.eps), y(frame.H)];
  const dot = (frame, classes, r) => {
    const [cx, cy] = place(frame);
    return svg("circle", { class: classes, cx, cy, r });
  };

  const pieces = [[]];
  for (const frame of frames) {
    if (frame.above) pieces.push([]);
    pieces.at(-1).push(frame);
  }
  const guide = line(0, bottom, 0, bottom, "guide");
  const handle = svg("circle", { class: "ring", r: 7 });
  node.append(
    guide,
    ...pieces.flatMap((piece) => [
      svg("polyline", { class: "curve colour-0", points: points(piece.map(place)) }),
      dot(piece.at(-1), "dot colour-0", 3),
      ...(piece[0].above ? [dot(piece[0], "dot open colour-0", 3)] : []),
    ]),
    handle,
  );

  const masses = bars({
    height: 100,
    label: "Bars of the worst distribution q",
    names,
    classes: ["mass"],
    range: [0, 1],
  });
  const entries = frames.flatMap((frame) => frame.bars.flat());
  const scores = scoreBars({
    height: 195,
    names,
    series,
    range: [Math.min(...entries), Math.max(...entries)],
  });
  const values = facts({
    q: "worst q",
    free: "−Lq",
    scores: "worst scores s",
    H: "H(ε)",
    predicted: "predicted label",
    rival: "rival",
  });
  const verdict = status();
  const describe = (index) =>
    `ε ${frames[index].above ? "just above" : "="} ${number(frames[index].eps)}`;

  function draw(index) {
    const frame = frames[index];
    const { H, q, predicted, rival } = frame;
    const [free, s] = [frame.bars[0], frame.bars.at(-1)];
    const [cx, cy] = place(frame);
    move(handle, { cx, cy });
    move(guide, { x1: cx, x2: cx, y2: cy });
    masses.draw([q]);
    scores.draw(frame.bars, { predicted, rival });
    values.show({
      q: vector(q),
      free: vector(free),
      scores: vector(s),
      H: number(H),
      predicted: names[predicted],
      rival: names[rival],
    });
    const tied = s.some((score, label) => label !== predicted && score >= s[predicted]);
    const gap = number(free[rival] - free[predicted]);
    const reason =
      predicted === rival
        ? "No error is asked for, so the best scores will do."
        : `Label ${names[predicted]} ${tied ? "is tied for" : "has"} the top score, although ` +
          `its risk exceeds that of label ${names[rival]} by ${gap}.`;
    const jump = frame.above ? `, a jump from ${number(frames[index - 1].H)}` : "";
    verdict.textContent = `At ${describe(index)}, H is ${number(H)}${jump}. ${reason}`;
  }

  const control = slider({ label: "Excess task risk", count: frames.length, start, describe, draw });
  // Height decides between the two frames of a jump, and nothing else.
  const choose = (across, down) => {
    const distances = frames.map(
      (frame) => Math.abs(x(frame.eps) - across) + 1e-6 * Math.abs(y(frame.H) - down),
    );
    control.set(distances.indexOf(Math.min(...distances)));
  };
  drag(node, choose, { scrolls: true });

  return [
    control.node,
    panels(panel("H(ε)", node), html("div", {}, panel("Worst q", masses.node), scores.node)),
    values.node,
    verdict,
  ];
});
