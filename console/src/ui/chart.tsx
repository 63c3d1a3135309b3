import { useQuery } from "@tanstack/react-query";
import type { Api } from "../api/client";
import { apiQuery } from "../api/queries";
import { formatDuration, formatTime } from "../format";

const HOUR_MS = 3_600_000;
const HOURS_SHOWN = 24;

export function sumTotals(totals: Api["Total"][]) {
  const add = (pick: (total: Api["Total"]) => number) => totals.reduce((all, total) => all + pick(total), 0);
  const calls = add((total) => total.count);
  return {
    calls,
    errors: add((total) => total.errors),
    meanMs: calls && add((total) => total.meanMs * total.count) / calls,
  };
}

/** The call totals of the last 24 hours, also grouped by hour. */
export function useLastDay(filter: { connector?: string; tool?: string; partial?: boolean } = {}) {
  const start = (Math.floor(Date.now() / HOUR_MS) - HOURS_SHOWN + 1) * HOUR_MS;
  const page = useQuery(
    apiQuery("GET /api/executions/totals", { ...filter, since: new Date(start).toISOString(), limit: 1000 }),
  );
  const totals = page.data?.data ?? [];
  const hours = Array.from({ length: HOURS_SHOWN }, (_, index) => start + index * HOUR_MS).map((hour) => ({
    hour,
    ...sumTotals(totals.filter((total) => Date.parse(total.hour) === hour)),
  }));
  return {
    isLoaded: page.data !== undefined,
    isComplete: page.data !== undefined && !page.data.nextCursor,
    totals,
    hours,
    period: page.data?.nextCursor ? "part of the last 24 hours" : "last 24 hours",
  };
}

interface Props {
  title: string;
  day: ReturnType<typeof useLastDay>;
  metric: "calls" | "errors" | "meanMs";
  format?(value: number): string;
}

export function DayCharts({ day }: Pick<Props, "day">) {
  return (
    <div className="three-columns charts">
      <HourChart title="Calls" day={day} metric="calls" />
      <HourChart title="Errors" day={day} metric="errors" />
      <HourChart title="Mean latency" day={day} metric="meanMs" format={formatDuration} />
    </div>
  );
}

function HourChart({ title, day, metric, format = (value) => value.toLocaleString("en") }: Props) {
  const dayTotal = sumTotals(day.totals);
  const hasValue = day.isLoaded && (metric !== "meanMs" || dayTotal.calls > 0);
  const highest = Math.max(1, ...day.hours.map((hour) => hour[metric]));
  return (
    <figure className="card chart">
      <figcaption>
        {title}, {day.period}
      </figcaption>
      <strong>{hasValue ? format(dayTotal[metric]) : "–"}</strong>
      <div className={`bars ${metric}`} role="img" aria-label={`${title} by hour`}>
        {day.hours.map((hour) => (
          <span key={hour.hour} title={`${formatTime(hour.hour)}: ${format(hour[metric])}`}>
            <i style={{ height: `${(100 * hour[metric]) / highest}%` }} />
          </span>
        ))}
      </div>
    </figure>
  );
}
