import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Button } from "./controls";

export function Pagination({ query }: { query: UseInfiniteQueryResult }) {
  if (!query.hasPreviousPage && !query.hasNextPage) return null;
  return (
    <div className="row end">
      <Button disabled={!query.hasPreviousPage} onClick={() => query.fetchPreviousPage()}>
        Previous
      </Button>
      <Button disabled={!query.hasNextPage} onClick={() => query.fetchNextPage()}>
        Next
      </Button>
    </div>
  );
}
