import { useState } from "react";
import { api } from "../../api/client";
import { ActionButton, CopyButton } from "../../ui/controls";
import { Card } from "../../ui/page";

export function Badge({ name }: { name: string }) {
  const [url, setUrl] = useState<string>();
  const publish = async () => setUrl((await api("POST /api/connectors/{name}/badge", { name })).url);
  async function withdraw() {
    await api("DELETE /api/connectors/{name}/badge", { name });
    setUrl(undefined);
  }
  return (
    <Card title="Badge" description="An image of the last verdict, for a README. Anyone with its link can see it.">
      {url && (
        <output aria-label="Badge link">
          <code>{url}</code>
        </output>
      )}
      <div className="row">
        {url ? (
          <CopyButton label="Copy as Markdown" value={() => `![toolvouch](${url})`} />
        ) : (
          <ActionButton action={publish}>Get badge link</ActionButton>
        )}
        <ActionButton action={withdraw} confirm="The badge's link will stop working. Continue?">
          Remove badge
        </ActionButton>
      </div>
    </Card>
  );
}
