// What comes next: each topic's recent shares, the coming ones with their bands, and how well that has worked.
import { add, bottomAxis, valueGrid } from "../charts/axes.js";
import { heading } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, percent, shorten, tickPercent } from "../lib/format.js";
import { address } from "../lib/router.js";
import { table } from "../lib/table.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";

const PANEL_HEIGHT = 160;
const METHODS = { forecast: "The forecast", last_period: "The last period, carried forward", static: "A static model of the past" };

function drawPanel(panel, model, rows, box) {
  const [{ topic }, last] = [rows[0], model.nPeriods - 1];
  const past = d3.range(Math.max(last - Math.max(4 * rows.length, 20), 0), last + 1);
  const [raw, smooth] = [model.raw(topic), model.smooth(topic)];
  // The scale reaches at least an even share, or a dead topic's traces would fill the panel.
  const ceiling = d3.max([1 / model.topics.length, ...past.flatMap((period) => [raw[period], smooth[period]]), ...rows.map((row) => row.high)]);
  const x = d3.scaleLinear([past[0] - 0.5, last + rows.length + 0.5], [box.left, box.right]);
  const y = d3.scaleLinear([0, 1.1 * ceiling], [box.bottom, box.top]);
  add(panel, "path", { class: "smooth", d: d3.line(x, (period) => y(smooth[period]))(past) });
  const dots = past.filter((period) => raw[period] >= 0).map((period) => `M${x(period)},${y(raw[period])}h0`);
  add(panel, "path", { class: "raw", d: dots.join(""), "stroke-width": 3.5 });
  valueGrid(panel, y, box, y.ticks(2).slice(1), tickPercent, true);
  for (const row of rows) {
    const [left, width] = [x(last + row.ahead - 0.5), x(1) - x(0)];
    add(panel, "rect", { class: "coming", x: left, width, y: y(row.high), height: y(row.low) - y(row.high), fill: "#d55e00", "fill-opacity": 0.2 })
      .on("pointermove", (event) => showTooltip(event, row.period, `${percent(row.share)} (${percent(row.low)} to ${percent(row.high)})`))
      .on("pointerleave", hideTooltip);
    add(panel, "path", { d: `M${left},${y(row.share)}h${width}`, stroke: "#d55e00", "stroke-width": 2, "pointer-events": "none" });
  }
  bottomAxis(panel, box, [[x(past[0]), model.time.labels[past[0]]], [x(last + 1), rows[0].period]]);
}

function panels(model) {
  const { forecast } = model.tables;
  return figure({
    name: "forecast",
    title: "Each topic’s share of the text",
    caption:
      `Dots are the recent ${model.time.unit}s. Orange is the forecast, with a band that should hold a coming ${model.time.unit}’s ` +
      `own share ${tickPercent(forecast[0].level)} of the time. It continues the past, and cannot foresee an event or a new topic.`,
    rows: () => forecast,
    draw(svg, width) {
      const [gap, nColumns] = [width < 500 ? 16 : 28, Math.max(Math.min(Math.floor(width / 215), model.topics.length), 2)];
      const panelWidth = (width - gap * (nColumns - 1)) / nColumns;
      const words = d3.group(model.tables.forecast_words ?? [], (row) => row.topic);
      for (const [topic, rows] of d3.group(forecast, (row) => row.topic)) {
        const [left, top] = [(topic % nColumns) * (panelWidth + gap), Math.floor(topic / nColumns) * PANEL_HEIGHT];
        const panel = add(svg, "a", { class: "panel", href: address({ view: "topic", topic }), "aria-label": model.titleOf(topic) });
        add(panel, "text", { class: "label", x: left, y: top + 14 }).text(shorten(model.titleOf(topic), panelWidth));
        const isAlive = !model.isDormant(topic, model.nPeriods - 1);
        const coming = (words.get(topic) ?? []).map((row) => row.word).join(", ");
        const aside = isAlive ? coming && `Next: ${coming}` : "Dormant";
        add(panel, "text", { class: "aside", x: left, y: top + 29 }).text(shorten(aside, panelWidth, 11));
        drawPanel(panel, model, rows, { left, right: left + panelWidth, top: top + 46, bottom: top + PANEL_HEIGHT - 36 });
      }
      return Math.ceil(model.topics.length / nColumns) * PANEL_HEIGHT - 12;
    },
  });
}

function numbers(model) {
  const { forecast } = model.tables;
  const range = (row) => `${percent(row.share)} (${percent(row.low)} to ${percent(row.high)})`;
  const byTopic = d3.groups(forecast, (row) => row.topic);
  return table({
    name: "forecast-table",
    title: "The forecast in numbers",
    caption: `Each topic’s coming share of the text, with its ${tickPercent(forecast[0].level)} band in brackets.`,
    columns: [{ key: "topic", title: "Topic" }, ...byTopic[0][1].map((row, index) => ({ key: index, title: row.period, format: range }))],
    rows: byTopic.map(([topic, rows]) => ({ ...rows, topic: model.titleOf(topic) })),
    saved: forecast,
  });
}

function record({ tables: { backtest }, time }) {
  const rows = d3.groups(backtest, (row) => row.method).map(([method, tests]) => ({
    method: METHODS[method],
    perplexity: Math.exp(d3.sum(tests, (row) => Math.log(row.perplexity) * row.n_tokens) / d3.sum(tests, (row) => row.n_tokens)),
    prevalence_error: d3.mean(tests, (row) => row.prevalence_error),
    coverage: d3.mean(tests, (row) => row.coverage),
  }));
  return table({
    name: "backtest",
    title: "How well it has worked",
    caption:
      `Each ${time.unit} with documents from ${backtest[0].period} to ${backtest.at(-1).period} was forecast by a model that saw only ` +
      "its past, vocabulary included. Lower is better for perplexity, and for the share of the text that was put in the wrong topic.",
    columns: [
      { key: "method", title: "Method" },
      { key: "perplexity", title: "Perplexity", format: d3.format(",.1f"), best: d3.min },
      { key: "prevalence_error", title: "Text in the wrong topic", format: percent, best: d3.min },
      { key: "coverage", title: "Shares within the band", format: percent },
    ],
    rows,
  });
}

export default {
  id: "forecast",
  title: "Forecast",
  available: ({ tables }) => Boolean(tables.forecast ?? tables.backtest),
  render(model) {
    const { forecast, backtest } = model.tables;
    const summary = forecast && `${count(forecast.at(-1).ahead, model.time.unit)} after ${model.time.labels.at(-1)}, if the past is a guide.`;
    return [heading("Forecast", "What comes next", summary), forecast && [panels(model), numbers(model)], backtest && record(model)];
  },
};
