import type { ChartConfiguration } from "chart.js";

/** The server's `Chart`. */
export type Spec = {
  title: string;
  kind: "bars" | "rows" | "lines";
  labels: string[];
  series: { name: string; values: (number | null)[] }[];
  label_title: string;
  value_title: string;
  stacked: boolean;
  percent: boolean;
  logarithmic: boolean;
  times: "" | "hours" | "days";
};

/** They can be told apart with the common kinds of colour blindness. */
const COLOURS = "#4447d1 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #565f70 #b8a500 #882255".split(
  " ",
);
const [TEXT, GRID] = ["#565f70", "#eef0f4"];
const MOST_DOTS = 40;
const TIMES: Record<string, Intl.DateTimeFormatOptions> = {
  hours: { weekday: "short", hour: "numeric" },
  days: { day: "numeric", month: "short", timeZone: "UTC" },
};

export function configOf(spec: Spec): ChartConfiguration {
  const { kind, stacked, series } = spec;
  const format: Intl.NumberFormatOptions = spec.percent
    ? { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 1 }
    : { maximumSignificantDigits: 6 };
  const axis = (text: string) => ({
    stacked,
    border: { display: false },
    title: { display: Boolean(text), text, color: TEXT },
  });
  const labels = {
    ...axis(spec.label_title),
    grid: { display: false },
    ticks: { color: TEXT, maxRotation: 0, autoSkip: kind !== "rows", autoSkipPadding: 16 },
  };
  const values = {
    ...axis(spec.value_title),
    type: spec.logarithmic ? ("logarithmic" as const) : ("linear" as const),
    beginAtZero: true,
    grid: { color: GRID },
    ticks: { color: TEXT, format, maxTicksLimit: 6 },
  };
  return {
    type: kind === "lines" ? "line" : "bar",
    data: {
      labels: spec.labels.map((label) =>
        spec.times ? new Date(label).toLocaleString(undefined, TIMES[spec.times]) : label,
      ),
      datasets: series.map(({ name, values: data }, at) => ({
        label: name,
        data,
        backgroundColor: COLOURS[at % COLOURS.length],
        borderColor: COLOURS[at % COLOURS.length],
        borderWidth: kind === "lines" ? 2 : 0,
        borderRadius: 2,
        maxBarThickness: 40,
        pointRadius: data.length > MOST_DOTS ? 0 : 2.5,
        spanGaps: true,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: kind === "rows" ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: kind === "rows" ? "y" : "x" },
      scales: kind === "rows" ? { x: values, y: labels } : { x: labels, y: values },
      plugins: {
        legend: {
          display: series.length > 1,
          position: "bottom",
          labels: { color: TEXT, boxWidth: 10, boxHeight: 10 },
        },
      },
    },
  };
}
