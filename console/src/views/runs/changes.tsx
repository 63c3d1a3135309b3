import { useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { href, Link } from "../../router";
import { Card, DescriptionList, ErrorMessage, MessageText } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";

/** For each connector that differs from its last good run, a card with the differences. */
export function RunChanges({ id }: { id: string }) {
  const compared = useQuery(apiQuery("GET /api/runs/{id}/changes", { id }));
  const connectors = compared.data?.data.filter(({ changes }) => changes.length > 0) ?? [];
  return (
    <>
      <ErrorMessage error={compared.error} />
      {connectors.map(({ connector, lastGoodRunId, lastGoodAt, changes }) => (
        <Card
          key={connector}
          title={`What changed in ${connector}`}
          description={
            <>
              Since its <Link to={href(["runs", lastGoodRunId])}>last good run</Link>, at {formatTime(lastGoodAt)}.
            </>
          }
        >
          <ShowMoreList items={changes}>
            {({ message, before, after }, index) => (
              <div key={index} className="item">
                <MessageText>{message}</MessageText>
                {before != null && (
                  <DescriptionList items={{ "Answer then": <pre>{before}</pre>, "Answer now": <pre>{after}</pre> }} />
                )}
              </div>
            )}
          </ShowMoreList>
        </Card>
      ))}
    </>
  );
}
