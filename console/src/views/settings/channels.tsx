import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { commaList } from "../../format";
import { Action, Button, Check, Form, Input, Select, ShownOnce } from "../../ui/controls";
import { Card, Empty, Loaded, Problem } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";

async function save(field: (name: string) => string) {
  const type = field("type") as Api["ChannelType"];
  const smtp = {
    host: field("host"),
    port: Number(field("port")) || undefined,
    security: field("security") as Api["Security"],
    username: field("username") || undefined,
    password: field("password") || undefined,
  };
  const destination =
    type === "email" ? { smtp, from: field("from"), to: commaList(field("to")) } : { url: field("url") };
  const { secret } = await api(
    "PUT /api/alert-channels/{name}",
    { name: field("name") },
    { type, default: Boolean(field("default")), ...destination },
  );
  return secret ? <ShownOnce what="signing secret" value={secret} /> : "Saved.";
}

export function Channels() {
  const channels = useQuery(apiQuery("GET /api/alert-channels", {}));
  const [type, setType] = useState("webhook");
  return (
    <>
      <Card title="Add an alert channel" about="It hears when an incident opens, and when it ends.">
        <Form submit="Save channel" needs="admin" onSubmit={save}>
          <Input label="Name" name="name" required placeholder="on-call" />
          <Select
            label="Type"
            name="type"
            options={["webhook", "slack", "email"]}
            value={type}
            onChange={({ target }) => setType(target.value)}
          />
          {type === "email" ? (
            <>
              <Input label="From" name="from" required />
              <Input label="To" name="to" required />
              <Input label="SMTP host" name="host" required />
              <Input label="Port" name="port" type="number" placeholder="Optional" />
              <Select label="Security" name="security" options={["starttls", "tls", "none"]} />
              <Input label="Username" name="username" placeholder="Optional" />
              <Input label="Password" name="password" type="password" placeholder="Optional" />
            </>
          ) : (
            <Input label="URL" name="url" type="url" required />
          )}
          <Check label="Use it for connectors that name no channel" name="default" defaultChecked />
        </Form>
      </Card>
      <Card title="Alert channels">
        <Loaded of={channels}>
          {({ data }) => (
            <Table
              rows={data}
              id={(channel) => channel.name}
              empty={<Empty title="Nobody is told of a failure yet">Add a channel above.</Empty>}
              columns={{
                Channel: (channel) => (
                  <>
                    {channel.name} {channel.default && <small>default</small>} {channel.muted && <Status of="muted" />}
                  </>
                ),
                Type: ({ type }) => type,
                Host: ({ host }) => host,
                Actions: (channel) => <Actions channel={channel} />,
              }}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}

function Actions({ channel: { name, muted } }: { channel: Api["Channel"] }) {
  const test = useMutation({ mutationFn: () => api("POST /api/alert-channels/{name}/test", { name }) });
  return (
    <div className="row">
      <Button disabled={test.isPending} onClick={() => test.mutate()}>
        Send a test
      </Button>
      <Action run={() => api("PUT /api/alert-channels/{name}", { name }, { muted: !muted })}>
        {muted ? "Unmute" : "Mute"}
      </Action>
      <Action confirm={`Delete ${name}?`} run={() => api("DELETE /api/alert-channels/{name}", { name })}>
        Delete
      </Action>
      <span role="status">
        {test.data &&
          (test.data.delivered ? (
            <Status of="success" label="Delivered" />
          ) : (
            <>
              <Status of="failed" /> {test.data.error}
            </>
          ))}
      </span>
      <Problem error={test.error} />
    </div>
  );
}
