"use strict";
// Draws each .chart from the series in the live element that it names.

const round = (value) => Number(value.toPrecision(3));
const UNITS = {
  millis: (value) => `${round(value)} ms`,
  bytes: (value) => {
    const power = value < 1000 ? 0 : Math.floor(Math.log10(value) / 3);
    return `${round(value / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}B/s`;
  },
};
const SMALLEST_RANGE = { millis: 1, bytes: 1000 };
const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);

for (const box of document.querySelectorAll(".chart")) {
  const format = UNITS[box.dataset.unit];
  const data = () => {
    const series = JSON.parse(document.getElementById(box.dataset.source).dataset.series);
    return [series[0].map((value, second) => second + 1 - series[0].length), ...series];
  };
  const size = () => ({ width: box.clientWidth, height: 170 });
  const axis = { stroke: colour("--muted"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  const ago = (seconds) => (seconds === 0 ? "now" : `${-seconds} s ago`);
  const chart = new uPlot({
    ...size(),
    padding: [10, 18, 0, 0],
    cursor: { y: false, drag: { x: false } },
    legend: { live: false },
    scales: {
      x: { time: false },
      y: { range: (plot, least, most) => [0, Math.max(1.15 * most, SMALLEST_RANGE[box.dataset.unit])] },
    },
    axes: [
      { ...axis, size: 28, incrs: [30, 60], grid: { show: false }, values: (plot, ticks) => ticks.map(ago) },
      { ...axis, size: 76, space: 36, values: (plot, ticks) => ticks.map(format) },
    ],
    series: [{}, ...box.dataset.labels.split(",").map((label, index) => ({
      label,
      width: 2,
      stroke: colour(index === 0 ? "--accent" : "--second"),
      fill: index === 0 ? colour("--wash") : undefined,
      dash: index === 0 ? undefined : [6, 4],
      points: { show: false, size: 4, filter: (plot, number) => loneSeconds(plot.data[number]) },
    }))],
  }, data(), box);
  document.addEventListener("refreshed", () => chart.setData(data()));
  document.addEventListener("themed", () => chart.redraw(false, true));
  new ResizeObserver(() => chart.setSize(size())).observe(box);
}

// A value with none beside it makes no line, and so gets a dot.
function loneSeconds(values) {
  return [...values.keys()].filter((at) => values[at] != null && values[at - 1] == null && values[at + 1] == null);
}
