// Parallel coordinates: an axis for each topic, and a line for each word.
import { capitalise, probability, shorten, tickPercent } from "../lib/format.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, lineColour, lineDash, spread } from "./axes.js";

const HEIGHT = 500;
const LEAST_SPACING_FOR_WORDS = 90;

/**
 * `plot` holds the `sequence`, `axes` (topic ids), `ranges` (topic → [low, high]) and `ceiling`. `on` has `brush(topic, range)` and
 * `move(topic, place)`. The result's `show(frame)` draws the lines, where a frame has `lines` ({word, topic}),
 * `values` (by line, then by axis; NaN where a topic is dormant) and `dormant` (a set of topics).
 */
export function drawParallel(svg, width, { sequence, axes, ranges, ceiling }, on) {
  const titleOf = (axis) => `${sequence.axisNoun} ${axis} (${sequence.nameOf(axis)})`;
  const box = { left: 42, right: width, top: 56, bottom: HEIGHT - 10 };
  const spacing = (box.right - box.left) / axes.length;
  const hasWords = spacing >= LEAST_SPACING_FOR_WORDS;
  const x = (place) => box.left + (place + 0.5) * spacing;
  const y = d3.scaleSqrt([0, ceiling], [box.bottom, box.top]).clamp(true);
  const hue = (topic) => d3.sort(axes).indexOf(topic);
  const grid = add(svg, "g", { class: "grid" });
  let lastY = Infinity;
  for (const tick of [0, 0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]) {
    if (tick > ceiling || lastY - y(tick) < 36) continue;
    lastY = y(tick);
    add(grid, "path", { d: `M${box.left},${lastY}H${box.right}` });
    add(grid, "text", { x: box.left - 6, y: lastY + 4, "text-anchor": "end" }).text(tickPercent(tick));
  }

  let frame, groups, words;
  const [lineHolder, shades, wordHolder] = [add(svg, "g"), add(svg, "g"), add(svg, "g")];

  const columns = add(svg, "g").selectAll("g").data(axes).join("g").attr("transform", (_, place) => `translate(${x(place)},0)`);
  add(add(columns, "g", { class: "axis" }), "path", { d: `M0,${box.top - 6}V${box.bottom}` });
  const titles = add(columns, "text", { class: "label axis-title", y: 14, "text-anchor": "middle", "data-topic": (topic) => topic })
    .style("fill", (topic) => lineColour(hue(topic)));
  add(titles, "tspan", { x: 0 }).text((topic) => (hasWords ? `${capitalise(sequence.axisNoun)} ${topic}` : topic));
  add(titles, "tspan", { x: 0, dy: 17 }).text((topic) => (spacing < 40 ? "" : shorten(sequence.nameOf(topic), spacing - 8)));

  const placeAt = (event) => Math.max(Math.min(Math.floor((event.x - box.left) / spacing), axes.length - 1), 0);
  titles.call(
    d3.drag().container(svg.node()).subject((event) => ({ x: event.x, y: event.y }))
      .on("drag", function follow(event) {
        this.parentNode.setAttribute("transform", `translate(${event.x},0)`);
      })
      .on("end", (event, topic) => on.move(topic, placeAt(event))),
  );

  const brush = d3.brushY().extent([[-10, box.top - 6], [10, box.bottom]]).on("brush end", ({ selection, sourceEvent, type }, topic) => {
    if (sourceEvent) on.brush(topic, selection && [y.invert(selection[1]), y.invert(selection[0])], type === "end");
  });
  add(columns, "g", { class: "brush", "data-topic": (topic) => topic }).call(brush)
    .call(brush.move, (topic) => ranges.get(topic)?.toReversed().map(y) ?? null);

  function pick(event, picked) {
    for (const marks of [groups, words]) {
      marks.classed("picked", (line) => line === picked).classed("faded", (line) => picked && line !== picked);
    }
    titles.classed("picked", (topic) => topic === picked?.topic).classed("faded", (topic) => picked && topic !== picked.topic);
    if (!picked) return hideTooltip();
    const value = frame.values[frame.lines.indexOf(picked)][axes.indexOf(picked.topic)];
    return showTooltip(event, picked.word, `${probability(value)} of ${titleOf(picked.topic)}`);
  }

  function newLine(entering) {
    const group = add(entering, "g", { class: "series", tabindex: 0 });
    add(group, "path", { class: "line" });
    add(group, "path", { class: "hit screen-only" });
    return group;
  }

  function show(next) {
    frame = next;
    const { lines } = frame;
    const isLeftOut = (_, index) =>
      axes.some((topic, place) => {
        const [low, high] = ranges.get(topic) ?? [0, 1];
        return frame.values[index][place] < low || frame.values[index][place] > high;
      });
    // Lines pass behind a dormant axis. Were they cut there, its neighbour could be left with none.
    const through = d3.line(([place]) => x(place), ([, value]) => y(value)).digits(1);
    const paths = frame.values.map((values) => through([...values.entries()].filter(([, value]) => Number.isFinite(value))));
    groups = lineHolder.selectChildren().data(lines, (line) => line.word).join(newLine)
      .attr("aria-label", (line) => `${line.word}, of ${titleOf(line.topic)}`).classed("excluded", isLeftOut);
    groups.select(".line").attr("d", (_, index) => paths[index])
      .attr("stroke", (line) => lineColour(hue(line.topic))).attr("stroke-dasharray", (line) => lineDash(hue(line.topic)));
    groups.select(".hit").attr("d", (_, index) => paths[index]);
    const labels = lines.map(({ topic }, index) => ({ topic, y: y(frame.values[index][axes.indexOf(topic)]) }));
    for (const own of d3.group(labels, (label) => label.topic).values()) spread(own, box, Math.min(13, (box.bottom - box.top) / own.length));
    words = wordHolder.selectChildren().data(hasWords ? lines : [], (line) => line.word)
      .join((entering) => add(entering, "text", { class: "rank-word halo" }))
      .attr("x", (line) => x(axes.indexOf(line.topic)) + 13).attr("y", (_, index) => labels[index].y + 4)
      .style("fill", (line) => lineColour(hue(line.topic))).classed("excluded", isLeftOut)
      .text((line) => shorten(line.word, line.topic === axes.at(-1) ? spacing / 2 : spacing - 24));
    for (const marks of [groups, words]) marks.on("pointermove focusin", pick).on("pointerleave focusout", (event) => pick(event, null));
    shades.text(null);
    for (const topic of frame.dormant) {
      const middle = x(axes.indexOf(topic));
      add(shades, "rect", { class: "dormant", x: middle - spacing / 2, width: spacing, y: box.top - 20, height: box.bottom - box.top + 20 });
      add(shades, "text", { class: "aside", x: middle, y: box.top - 9, "text-anchor": "middle" }).text("dormant");
    }
    return lines.filter((line, index) => !isLeftOut(line, index)).length;
  }
  return { height: HEIGHT, show, hasWords };
}
