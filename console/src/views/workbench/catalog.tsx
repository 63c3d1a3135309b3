import { useEffect, useState } from "react";
import type { Api } from "../../api/client";
import { includesText } from "../../format";
import { href, Link } from "../../router";
import { SearchBox, SegmentedControl } from "../../ui/controls";
import { ShowMoreList } from "../../ui/show-more-list";
import type { Capability } from "./capabilities";

const LABELS: Record<Api["Kind"], string> = { tool: "Tools", prompt: "Prompts", resource: "Resources" };

export function Catalog({ connector, all, selected }: { connector: string; all: Capability[]; selected?: Capability }) {
  const labels = [...new Set(all.map(({ kind }) => LABELS[kind]))];
  const [chosen, setChosen] = useState(selected && LABELS[selected.kind]);
  // The history can select one of another kind.
  useEffect(() => selected && setChosen(LABELS[selected.kind]), [selected?.kind, selected?.name]);
  const label = labels.find((label) => label === chosen) ?? labels[0] ?? "";
  const [search, setSearch] = useState("");
  const listedUnder = (label: string) => all.filter(({ kind }) => LABELS[kind] === label);
  const matching = listedUnder(label).filter(({ name, description }) => includesText(`${name} ${description}`, search));
  return (
    <div className="card catalog">
      {labels.length > 1 && (
        <SegmentedControl
          options={labels}
          value={label}
          onChange={setChosen}
          countOf={(label) => listedUnder(label).length}
        />
      )}
      <SearchBox label="Search" value={search} onChange={setSearch} />
      <nav className="menu" aria-label="Capabilities">
        <ShowMoreList items={matching}>
          {(capability, index) => (
            <Link
              key={index}
              to={href(["workbench", connector], { [capability.kind]: capability.name })}
              aria-current={capability === selected ? "page" : undefined}
            >
              {capability.name}
            </Link>
          )}
        </ShowMoreList>
        {matching.length === 0 && <p className="muted">Nothing found.</p>}
      </nav>
    </div>
  );
}
