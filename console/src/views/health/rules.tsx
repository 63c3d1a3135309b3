import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { count, time } from "../../format";
import { Action, Button, Form, Input, Select } from "../../ui/controls";
import { Card, Loaded } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";

const CATEGORIES: [Api["Category"], string][] = [
  ["config", "config: it needs setting up"],
  ["input", "input: the arguments were wrong"],
  ["transient", "transient: it may pass"],
  ["broken", "broken: the tool is at fault"],
];

/** The first line, with room for other numbers. */
const patternFor = (example: string) =>
  (example.split("\n")[0] ?? "")
    .slice(0, 120)
    .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
    .replace(/\d+/g, "\\d+");

export function Unrecognised() {
  const groups = useInfiniteQuery(cursorPagesQuery("GET /api/errors", { rule: "unrecognised", limit: 20 }));
  const [chosen, setChosen] = useState<Api["ErrorGroup"]>();
  return (
    <Card title="Unrecognised errors" about="Each counts as the tool's own fault until a rule says otherwise.">
      <Loaded of={groups}>
        {({ data }) => (
          <Table
            rows={data}
            id={(group) => group.fingerprint}
            empty={<p className="muted">None. Every stored error has a category.</p>}
            columns={{
              Example: (group) => <span className="clipped">{group.example}</span>,
              Seen: (group) => `${count(group.count, "time")} in ${count(group.tools, "tool")}`,
              Last: (group) => time(group.lastSeenAt),
              Rule: (group) => (
                <Button needs="admin" onClick={() => setChosen(group)}>
                  Give a category
                </Button>
              ),
            }}
          />
        )}
      </Loaded>
      <Pagination query={groups} />
      {chosen && <NewRule key={chosen.fingerprint} group={chosen} onSaved={() => setChosen(undefined)} />}
    </Card>
  );
}

function NewRule({ group, onSaved }: { group: Api["ErrorGroup"]; onSaved(): void }) {
  const [preview, setPreview] = useState<{ effect: Api["RuleEffect"]; save(): Promise<void> }>();
  async function tryOut(field: (name: string) => string) {
    const [name, rule] = [field("name"), { pattern: field("pattern"), category: field("category") as Api["Category"] }];
    const effect = await api("PUT /api/rules/{name}", { name, dry_run: true }, rule);
    setPreview({ effect, save: () => api("PUT /api/rules/{name}", { name }, rule).then(onSaved) });
  }
  return (
    <div className="item" onChange={() => setPreview(undefined)}>
      <Form submit="Preview" needs="admin" onSubmit={tryOut}>
        <Input label="Rule name" name="name" required autoFocus />
        <Input
          label="Pattern"
          name="pattern"
          required
          defaultValue={patternFor(group.example)}
          hint="A regular expression, in any case."
        />
        <Select label="Category" name="category" options={CATEGORIES} />
      </Form>
      {preview && (
        <>
          <p role="status">This moves {count(preview.effect.errorsMoved, "stored error")}.</p>
          <Table
            rows={preview.effect.tools}
            id={(_, at) => at}
            columns={{
              Affects: (moved) => moved.name,
              Errors: (moved) => `${moved.errors}, from ${moved.from} to ${moved.to}`,
              Before: (moved) => <Status of={moved.healthBefore} />,
              After: (moved) => <Status of={moved.healthAfter} />,
            }}
          />
          <div className="row">
            <Action primary needs="admin" run={preview.save}>
              Save rule
            </Action>
          </div>
        </>
      )}
    </div>
  );
}

export function Rules() {
  const rules = useQuery(apiQuery("GET /api/rules", {})).data?.data ?? [];
  return (
    rules.length > 0 && (
      <Card title="Your rules">
        <Table
          rows={rules}
          id={(rule) => rule.name}
          columns={{
            Rule: (rule) => rule.name,
            Pattern: (rule) => <code>{rule.pattern}</code>,
            Category: (rule) => rule.category,
            Actions: ({ name }) => (
              <Action
                needs="admin"
                confirm={`Delete the rule ${name}?`}
                run={() => api("DELETE /api/rules/{name}", { name })}
              >
                Delete
              </Action>
            ),
          }}
        />
      </Card>
    )
  );
}
