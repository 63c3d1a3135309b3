import { useQuery } from "@tanstack/react-query";
import type { Api } from "../api/client";
import { apiQuery } from "../api/queries";
import { duration, time } from "../format";

const HOUR = 3_600_000;
const HOURS = 24;

export function sum(totals: Api["Total"][]) {
  const add = (pick: (total: Api["Total"]) => number) => totals.reduce((all, total) => all + pick(total), 0);
  const calls = add((total) => total.count);
  return {
    calls,
    errors: add((total) => total.errors),
    meanMs: calls && add((total) => total.meanMs * total.count) / calls,
  };
}

/** The last day's totals, and the same by hour. */
export function useDay(filter: { connector?: string; tool?: string } = {}) {
  const start = (Math.floor(Date.now() / HOUR) - HOURS + 1) * HOUR;
  const page = useQuery(
    apiQuery("GET /api/executions/totals", { ...filter, since: new Date(start).toISOString(), limit: 1000 }),
  );
  const totals = page.data?.data ?? [];
  const hours = Array.from({ length: HOURS }, (_, at) => start + at * HOUR).map((hour) => ({
    hour,
    ...sum(totals.filter((total) => Date.parse(total.hour) === hour)),
  }));
  return {
    isRead: page.data !== undefined,
    totals,
    hours,
    span: page.data?.nextCursor ? "part of the last 24 hours" : "last 24 hours",
  };
}

interface Props {
  title: string;
  day: ReturnType<typeof useDay>;
  of: "calls" | "errors" | "meanMs";
  format?(value: number): string;
}

export function DayCharts({ day }: Pick<Props, "day">) {
  return (
    <div className="thirds charts">
      <HourChart title="Calls" day={day} of="calls" />
      <HourChart title="Errors" day={day} of="errors" />
      <HourChart title="Mean latency" day={day} of="meanMs" format={duration} />
    </div>
  );
}

function HourChart({ title, day, of, format = (value) => value.toLocaleString("en") }: Props) {
  const whole = sum(day.totals);
  const isKnown = day.isRead && (of !== "meanMs" || whole.calls > 0);
  const highest = Math.max(1, ...day.hours.map((hour) => hour[of]));
  return (
    <figure className="card chart">
      <figcaption>
        {title}, {day.span}
      </figcaption>
      <strong>{isKnown ? format(whole[of]) : "–"}</strong>
      <div className={`bars ${of}`} role="img" aria-label={`${title} by hour`}>
        {day.hours.map((hour) => (
          <span key={hour.hour} title={`${time(hour.hour)}: ${format(hour[of])}`}>
            <i style={{ height: `${(100 * hour[of]) / highest}%` }} />
          </span>
        ))}
      </div>
    </figure>
  );
}
