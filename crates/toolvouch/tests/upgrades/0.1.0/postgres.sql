SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.account_locks (
    workspace text NOT NULL,
    name text NOT NULL,
    holder text NOT NULL,
    lease_until bigint NOT NULL
);
CREATE TABLE public.alerts (
    id text NOT NULL,
    workspace text NOT NULL,
    incident_id text NOT NULL,
    channel text NOT NULL,
    recipients text,
    message text NOT NULL,
    status text NOT NULL,
    attempts bigint NOT NULL,
    last_error text,
    created_at bigint NOT NULL
);
CREATE TABLE public.audit (
    id text NOT NULL,
    workspace text NOT NULL,
    happened_at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL
);
CREATE TABLE public.badges (
    workspace text NOT NULL,
    connector text NOT NULL,
    code text NOT NULL
);
CREATE TABLE public.channels (
    workspace text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    destination text NOT NULL,
    is_default bigint NOT NULL,
    is_muted bigint NOT NULL
);
CREATE TABLE public.connectors (
    workspace text NOT NULL,
    name text NOT NULL,
    id text NOT NULL,
    latest_version bigint NOT NULL,
    active_version bigint,
    draft_version bigint,
    updated_at bigint NOT NULL
);
CREATE TABLE public.executions (
    id text NOT NULL,
    workspace text NOT NULL,
    started_at bigint NOT NULL,
    connector text,
    tool text NOT NULL,
    status text NOT NULL,
    source text NOT NULL,
    run_id text,
    words text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.facts (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.incidents (
    id text NOT NULL,
    workspace text NOT NULL,
    subject text NOT NULL,
    connector text,
    opened_at bigint NOT NULL,
    ended_at bigint,
    trouble text NOT NULL
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    lane text NOT NULL,
    task text NOT NULL,
    needs_suite bigint NOT NULL,
    due_at bigint NOT NULL,
    lease_until bigint,
    fence bigint NOT NULL
);
CREATE TABLE public.monitors (
    workspace text NOT NULL,
    connector text NOT NULL,
    settings text NOT NULL,
    uses text NOT NULL,
    due_at bigint,
    soon_at bigint,
    soon_source text,
    run_id text,
    next_at bigint,
    watch text NOT NULL,
    muted_until bigint
);
CREATE TABLE public.observations (
    tool_id text NOT NULL,
    number bigint NOT NULL,
    workspace text NOT NULL,
    observed_at bigint NOT NULL,
    source text NOT NULL,
    execution_id text,
    fingerprint text,
    category text,
    rule text,
    observation text NOT NULL
);
CREATE TABLE public.owners (
    workspace text NOT NULL,
    owner text NOT NULL,
    listing_hash text NOT NULL
);
CREATE TABLE public.rules (
    workspace text NOT NULL,
    name text NOT NULL,
    id text NOT NULL,
    pattern text NOT NULL,
    category text NOT NULL
);
CREATE TABLE public.run_connectors (
    run_id text NOT NULL,
    place bigint NOT NULL,
    workspace text NOT NULL,
    connector text NOT NULL,
    version bigint NOT NULL,
    is_draft bigint NOT NULL,
    verdict text,
    first_failed_step text
);
CREATE TABLE public.run_events (
    run_id text NOT NULL,
    number bigint NOT NULL,
    name text NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.run_reports (
    run_id text NOT NULL,
    report text NOT NULL
);
CREATE TABLE public.runs (
    id text NOT NULL,
    workspace text NOT NULL,
    source text NOT NULL,
    status text NOT NULL,
    created_at bigint NOT NULL,
    due_at bigint,
    retry_of text,
    fixture_filter text,
    verdict text,
    summary text,
    duration_ms bigint
);
CREATE TABLE public.sealed (
    workspace text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    key_id text NOT NULL,
    ciphertext bytea NOT NULL,
    expires_at bigint
);
CREATE TABLE public.secrets (
    workspace text NOT NULL,
    name text NOT NULL,
    connectors text,
    hosts text,
    moved_from text,
    updated_at bigint NOT NULL
);
CREATE TABLE public.sessions (
    hash text NOT NULL,
    kind text NOT NULL,
    token_hash text,
    expires_at bigint NOT NULL
);
CREATE TABLE public.shares (
    id text NOT NULL,
    workspace text NOT NULL,
    run_id text NOT NULL,
    hash text NOT NULL,
    author text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.snapshots (
    workspace text NOT NULL,
    connector text NOT NULL,
    source text NOT NULL,
    accepted text NOT NULL,
    accepted_at bigint NOT NULL,
    seen text,
    seen_at bigint NOT NULL
);
CREATE TABLE public.test_accounts (
    workspace text NOT NULL,
    name text NOT NULL,
    definition text,
    username text,
    password_set_at bigint,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.tokens (
    id text NOT NULL,
    workspace text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    hash text NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint
);
CREATE TABLE public.tools (
    id text NOT NULL,
    workspace text NOT NULL,
    owner text NOT NULL,
    name text NOT NULL,
    connector text,
    package text NOT NULL,
    category text,
    is_official bigint NOT NULL,
    words text NOT NULL,
    listed text NOT NULL,
    package_facts text NOT NULL,
    maintainers text NOT NULL,
    import_health text NOT NULL,
    execution_health text NOT NULL,
    record text NOT NULL,
    next_check_at bigint,
    retired_at bigint
);
CREATE TABLE public.totals (
    workspace text NOT NULL,
    hour bigint NOT NULL,
    connector text NOT NULL,
    tool text NOT NULL,
    calls bigint NOT NULL,
    errors bigint NOT NULL,
    total_ms bigint NOT NULL,
    longest_ms bigint NOT NULL
);
CREATE TABLE public.versions (
    workspace text NOT NULL,
    connector text NOT NULL,
    version bigint NOT NULL,
    origin text NOT NULL,
    kind text NOT NULL,
    is_published bigint NOT NULL,
    author text NOT NULL,
    created_at bigint NOT NULL,
    definition text NOT NULL
);
CREATE TABLE public.workspaces (
    name text NOT NULL,
    created_at bigint NOT NULL,
    retention_days bigint NOT NULL,
    secrets_revision bigint NOT NULL,
    is_health_public bigint DEFAULT 0 NOT NULL,
    maintainer_channel text
);
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-30 09:54:15.149439+00', true, '\x0d30cd03142ce639e76d77bebb9539943de30dce6e24b20d449e470089dda97f05c8b55e50f15635431e516b22e4e9a8', 30092204);
INSERT INTO public._sqlx_migrations VALUES (2, 'health', '2026-12-30 09:54:15.180219+00', true, '\x352559b9afa07542eaa25a772d961dce7fb737e514101bbf81d8917eb05592e54534119d1f5babe21213588665f31279', 6200440);
INSERT INTO public._sqlx_migrations VALUES (3, 'monitoring', '2026-12-30 09:54:15.186667+00', true, '\xef3d4f004d8de15a2c82341c26f617db4a3de108c179d08b0f5ebda96455cbd84ffae722334107d35b9dfe0e45242d0b', 16006645);
INSERT INTO public._sqlx_migrations VALUES (4, 'accounts', '2026-12-30 09:54:15.205352+00', true, '\xb58f6e20465d4eb339dff57a2dbea94ee3ad2ac82a985b0d072fb55e6336bb7be1bec8a8bfc9b050aabd4233b45cd143', 8851721);
INSERT INTO public._sqlx_migrations VALUES (5, 'snapshots', '2026-12-30 09:54:15.217455+00', true, '\x4b8be9c5de58b8e73235891c4bd81f5fd109fcc7176318e2d6385053c9aff3f985c2022217f36273525246e5a8f820b2', 2826625);
INSERT INTO public.account_locks VALUES ('default', 'customer', '01a2c65f-1a7e-7337-a885-16123a38a967', 0);
INSERT INTO public.account_locks VALUES ('default', 'clerk', '01a2c65f-197a-746a-86b7-4bc0c3c994f5', 0);
INSERT INTO public.audit VALUES ('01a2c65f-1487-7788-9605-9b35ea2dd9ca', 'default', 1798624449671, 'TOOLVOUCH_ADMIN_TOKEN', 'token.create', 'editor', '{"id":"01a2c65f-1484-7212-9070-e496696e1cd0","role":"editor"}');
INSERT INTO public.audit VALUES ('01a2c65f-1499-76b1-971a-f6f8389fae77', 'default', 1798624449689, 'TOOLVOUCH_ADMIN_TOKEN', 'secret.put', 'KEY', '{"valueChanged":true,"connectors":null,"hosts":null}');
INSERT INTO public.audit VALUES ('01a2c65f-1539-75db-b7f2-aca89ffbf266', 'default', 1798624449849, 'editor', 'connector.save', 'js', '{"version":1,"draft":false}');
INSERT INTO public.audit VALUES ('01a2c65f-1591-702e-8d8f-ba36d00f4ee3', 'default', 1798624449937, 'editor', 'connector.save', 'js', '{"version":2,"draft":false}');
INSERT INTO public.audit VALUES ('01a2c65f-15e0-765b-b171-6c8e4e59bdaa', 'default', 1798624450016, 'editor', 'connector.save', 'js', '{"version":3,"draft":true}');
INSERT INTO public.audit VALUES ('01a2c65f-160b-7134-b0c1-818da0b4282b', 'default', 1798624450059, 'TOOLVOUCH_ADMIN_TOKEN', 'test_account.save', 'customer', '{"type":"oauth"}');
INSERT INTO public.audit VALUES ('01a2c65f-1629-7292-a2be-c526015a2672', 'default', 1798624450089, 'editor', 'connector.save', 'shop', '{"version":1,"draft":false}');
INSERT INTO public.audit VALUES ('01a2c65f-18ea-71b2-9f26-b54a404d1f90', 'default', 1798624450794, 'TOOLVOUCH_ADMIN_TOKEN', 'test_account.consent', 'customer', '{"connector":"shop"}');
INSERT INTO public.audit VALUES ('01a2c65f-1916-7397-843d-fa1e4f64fde9', 'default', 1798624450838, 'TOOLVOUCH_ADMIN_TOKEN', 'test_account.save', 'clerk', '{"type":"password"}');
INSERT INTO public.audit VALUES ('01a2c65f-194d-75b1-91ab-e6de5039a095', 'default', 1798624450893, 'editor', 'connector.save', 'till', '{"version":1,"draft":false}');
INSERT INTO public.audit VALUES ('01a2c65f-1997-70fc-9ac1-20d23d6d38ed', 'default', 1798624450967, 'TOOLVOUCH_ADMIN_TOKEN', 'test_account.password', 'clerk', '{}');
INSERT INTO public.audit VALUES ('01a2c65f-2032-7244-b95c-9de96ad51b44', 'default', 1798624452658, 'TOOLVOUCH_ADMIN_TOKEN', 'connector.save', 'crasher', '{"version":1,"draft":false}');
INSERT INTO public.connectors VALUES ('default', 'js', '01a2c65f-151a-73e1-b2b1-adac320fb237', 3, 2, 3, 1798624450014);
INSERT INTO public.connectors VALUES ('default', 'shop', '01a2c65f-1622-7122-85d7-f40ce2045956', 1, 1, NULL, 1798624450082);
INSERT INTO public.connectors VALUES ('default', 'till', '01a2c65f-193c-764e-bff2-8240fd8313a8', 1, 1, NULL, 1798624450876);
INSERT INTO public.connectors VALUES ('default', 'crasher', '01a2c65f-2028-77e4-ae83-60fe6f76fdc9', 1, 1, NULL, 1798624452647);
INSERT INTO public.executions VALUES ('01a2c65f-1a38-76ce-a9a0-b5c03946856c', 'default', 1798624451127, 'js', 'js', 'success', 'run', '01a2c65f-19d3-7795-979d-510162912fb1', 'js
js
length 21
', '{"id":"01a2c65f-1a38-76ce-a9a0-b5c03946856c","connector":"js","version":2,"draft":false,"source":"run","runId":"01a2c65f-19d3-7795-979d-510162912fb1","startedAt":"2026-12-30T09:54:11.127Z","endedAt":"2026-12-30T09:54:11.128Z","tool":"js","kind":"tool","durationMs":1,"status":"success","params":{},"consoleOutput":[],"result":"length 21","memoryUsed":260576,"cpuTime":1,"truncated":false}');
INSERT INTO public.executions VALUES ('01a2c65f-1b76-7034-8045-0e683245f7d5', 'default', 1798624451432, 'shop', 'list_orders', 'success', 'run', '01a2c65f-19d3-7795-979d-510162912fb1', 'shop
list_orders
text
{"orders":[{"number":"ab-77","customer":"test-customer-1","item":"teapot","status":"shipped"},{"number":"ab-78","customer":"test-customer-1","item":"two cups","status":"packing"}]}
ab-77
test-customer-1
teapot
shipped
ab-78
test-customer-1
two cups
packing
', '{"id":"01a2c65f-1b76-7034-8045-0e683245f7d5","connector":"shop","version":1,"draft":false,"source":"run","runId":"01a2c65f-19d3-7795-979d-510162912fb1","startedAt":"2026-12-30T09:54:11.432Z","endedAt":"2026-12-30T09:54:11.446Z","tool":"list_orders","kind":"tool","durationMs":14,"status":"success","params":{},"consoleOutput":[],"result":{"content":[{"type":"text","text":"{\"orders\":[{\"number\":\"AB-77\",\"customer\":\"test-customer-1\",\"item\":\"Teapot\",\"status\":\"shipped\"},{\"number\":\"AB-78\",\"customer\":\"test-customer-1\",\"item\":\"Two cups\",\"status\":\"packing\"}]}"}],"structuredContent":{"orders":[{"number":"AB-77","customer":"test-customer-1","item":"Teapot","status":"shipped"},{"number":"AB-78","customer":"test-customer-1","item":"Two cups","status":"packing"}]}},"truncated":false}');
INSERT INTO public.executions VALUES ('01a2c65f-1fdf-703f-9e21-0adc9fbb1684', 'default', 1798624452470, 'npm:crash', 'crash', 'error', 'executor', NULL, 'npm:crash
crash
typeerror
cannot read properties of undefined (reading ''length'')
typeerror: cannot read properties of undefined (reading ''length'')
    at object.execute (node_modules/.deno/crash@1.0.0/node_modules/crash/index.mjs:3:39)
broken
null-access
', '{"id":"01a2c65f-1fdf-703f-9e21-0adc9fbb1684","connector":"npm:crash","version":null,"draft":false,"source":"executor","runId":null,"startedAt":"2026-12-30T09:54:12.470Z","endedAt":"2026-12-30T09:54:12.575Z","tool":"crash","kind":"tool","durationMs":105,"status":"error","params":{},"consoleOutput":[],"error":{"type":"TypeError","message":"Cannot read properties of undefined (reading ''length'')","stack":"TypeError: Cannot read properties of undefined (reading ''length'')\n    at Object.execute (node_modules/.deno/crash@1.0.0/node_modules/crash/index.mjs:3:39)","category":"broken","rule":"null-access"},"truncated":false}');
INSERT INTO public.executions VALUES ('01a2c65f-228f-72dd-a7fb-59c4d7ad1970', 'default', 1798624453143, 'crasher', 'crash', 'error', 'api', NULL, 'crasher
crash
typeerror
cannot read properties of undefined (reading ''length'')
typeerror: cannot read properties of undefined (reading ''length'')
    at object.execute (node_modules/.deno/crash@1.0.0/node_modules/crash/index.mjs:3:39)
broken
null-access
', '{"id":"01a2c65f-228f-72dd-a7fb-59c4d7ad1970","connector":"crasher","version":1,"draft":false,"source":"api","runId":null,"startedAt":"2026-12-30T09:54:13.143Z","endedAt":"2026-12-30T09:54:13.263Z","tool":"crash","kind":"tool","durationMs":120,"status":"error","params":{},"consoleOutput":[],"error":{"type":"TypeError","message":"Cannot read properties of undefined (reading ''length'')","stack":"TypeError: Cannot read properties of undefined (reading ''length'')\n    at Object.execute (node_modules/.deno/crash@1.0.0/node_modules/crash/index.mjs:3:39)","category":"broken","rule":"null-access"},"truncated":false}');
INSERT INTO public.facts VALUES ('address', 'http://127.0.0.1:41407');
INSERT INTO public.incidents VALUES ('01a2c65f-1ff3-71e4-9e02-8bee9b48f7e4', 'default', 'tool/01a2c65f-1bd2-74a4-9c02-bf883cd50d62', NULL, 1798624452595, NULL, '{"kind":"tool_broken","subject":"crash","toolId":"01a2c65f-1bd2-74a4-9c02-bf883cd50d62","runId":null,"step":"smoke_call","message":"TypeError: Cannot read properties of undefined (reading ''length'')","fix":"This is for the tool''s author to fix. If the error is a fair refusal, add a rule that says so.","link":"http://127.0.0.1:41407/logs/01a2c65f-1fdf-703f-9e21-0adc9fbb1684?workspace=default"}');
INSERT INTO public.incidents VALUES ('01a2c65f-229e-7017-972f-7b8c217be800', 'default', 'tool/01a2c65f-21d8-73e2-a1c5-6bf565309816', 'crasher', 1798624453278, NULL, '{"kind":"tool_broken","subject":"crash","toolId":"01a2c65f-21d8-73e2-a1c5-6bf565309816","runId":null,"step":"smoke_call","message":"TypeError: Cannot read properties of undefined (reading ''length'')","fix":"This is for the tool''s author to fix. If the error is a fair refusal, add a rule that says so.","link":"http://127.0.0.1:41407/logs/01a2c65f-228f-72dd-a7fb-59c4d7ad1970?workspace=default"}');
INSERT INTO public.jobs VALUES ('retention', 'retention', '"retention"', 0, 1798625049666, NULL, 1);
INSERT INTO public.observations VALUES ('01a2c65f-1529-7264-8233-0440204c2043', 1, 'default', 1798624451193, 'run', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1529-7264-8233-0440204c2043', 2, 'default', 1798624451227, 'run', '01a2c65f-1a38-76ce-a9a0-b5c03946856c', NULL, NULL, NULL, '{"stage":"execute","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1b85-70d7-a9f9-680a0150811a', 1, 'default', 1798624451461, 'run', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1b86-73b0-a54f-f1fa13241f44', 1, 'default', 1798624451462, 'run', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1b86-73b0-a54f-f1fbe5154654', 1, 'default', 1798624451462, 'run', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1b85-70d7-a9f9-680a0150811a', 2, 'default', 1798624451476, 'run', '01a2c65f-1b76-7034-8045-0e683245f7d5', NULL, NULL, NULL, '{"stage":"execute","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1bd2-74a4-9c02-bf883cd50d62', 1, 'default', 1798624452584, 'executor', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-1bd2-74a4-9c02-bf883cd50d62', 2, 'default', 1798624452594, 'executor', '01a2c65f-1fdf-703f-9e21-0adc9fbb1684', 'TypeError: Cannot read properties of undefined (reading <value>)', 'broken', 'null-access', '{"stage":"execute","error":{"message":"TypeError: Cannot read properties of undefined (reading ''length'')","category":"broken","rule":"null-access"}}');
INSERT INTO public.observations VALUES ('01a2c65f-21d8-73e2-a1c5-6bf565309816', 1, 'default', 1798624453080, 'recheck', NULL, NULL, NULL, NULL, '{"stage":"load","error":null}');
INSERT INTO public.observations VALUES ('01a2c65f-21d8-73e2-a1c5-6bf565309816', 2, 'default', 1798624453272, 'api', '01a2c65f-228f-72dd-a7fb-59c4d7ad1970', 'TypeError: Cannot read properties of undefined (reading <value>)', 'broken', 'null-access', '{"stage":"execute","error":{"message":"TypeError: Cannot read properties of undefined (reading ''length'')","category":"broken","rule":"null-access"}}');
INSERT INTO public.owners VALUES ('default', 'connector/js', 'Vv0f3UmVP1_vlkg0dIs08nPES6ljpVWo69dGbs9d080');
INSERT INTO public.owners VALUES ('default', 'connector/shop', 'D8652MmH9QDQVQU3CsrJNQ1-MLtja0wCmHx_vJ_IYLs');
INSERT INTO public.owners VALUES ('default', 'connector/till', '');
INSERT INTO public.owners VALUES ('default', 'package/crash', 'Nmmr-gikvhsPxleu0x5IA0IOygMwWh9cBwG42mquuDo');
INSERT INTO public.owners VALUES ('default', 'connector/crasher', 'Nmmr-gikvhsPxleu0x5IA0IOygMwWh9cBwG42mquuDo');
INSERT INTO public.run_connectors VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 0, 'default', 'js', 2, 0, 'passed', NULL);
INSERT INTO public.run_connectors VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 1, 'default', 'shop', 1, 0, 'passed', NULL);
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 1, 'started', '{"id":"01a2c65f-19d3-7795-979d-510162912fb1"}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 2, 'step', '{"step":"reachable","connector":"js","position":0}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 3, 'step', '{"step":"reachable","connector":"shop","position":1}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 4, 'step', '{"step":"fixture_call","connector":"js","position":0}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 5, 'progress', '{"done":1,"total":1,"connector":"js","position":0}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 6, 'connector', '{"report":{"name":"js","version":2,"verdict":"passed","firstFailedStep":null,"endpoint":"inline code","transport":"sandbox","protocolVersion":null,"server":null,"findings":[],"steps":[{"step":"config","status":"passed","durationMs":0,"message":"All that it needs is here","flaky":false,"checks":[]},{"step":"reachable","status":"passed","durationMs":15,"message":"The code is valid, and defines `execute`","flaky":false,"checks":[]},{"step":"auth","status":"not_applicable","durationMs":0,"message":"A JavaScript tool has no sign-in","flaky":false,"checks":[]},{"step":"tools_list","status":"passed","durationMs":0,"message":"1 tool, `js`","flaky":false,"checks":[]},{"step":"smoke_call","status":"passed","durationMs":1,"message":"\"js\" is answered","flaky":false,"checks":[]},{"step":"fixture_call","status":"passed","durationMs":29,"message":"1 fixture held","flaky":false,"checks":[{"label":"js","kind":"tool","target":"js","args":{},"status":"passed","durationMs":1,"message":"contains \"length 21\"","excerpt":"length 21","flaky":false,"tests":[],"consoleOutput":[]}]}],"coverage":{"covered":1,"total":1,"uncovered":[]}},"connector":"js","position":0}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 7, 'step', '{"step":"tools_list","connector":"shop","position":1}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 8, 'step', '{"step":"fixture_call","connector":"shop","position":1}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 9, 'progress', '{"done":1,"total":1,"connector":"shop","position":1}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 10, 'connector', '{"report":{"name":"shop","version":1,"verdict":"passed","firstFailedStep":null,"endpoint":"http://127.0.0.1:39045/mcp","transport":"http","protocolVersion":"2025-11-25","server":"storefront 1.0.0","findings":[],"steps":[{"step":"config","status":"passed","durationMs":0,"message":"All that it needs is here","flaky":false,"checks":[]},{"step":"reachable","status":"passed","durationMs":256,"message":"The endpoint answers","flaky":false,"checks":[]},{"step":"auth","status":"passed","durationMs":39,"message":"The server accepts a stored token for `customer`","exchanges":[{"purpose":"request for resource metadata","method":"GET","url":"http://127.0.0.1:39045/.well-known/oauth-protected-resource/mcp","status":200,"durationMs":7},{"purpose":"request for provider metadata","method":"GET","url":"http://127.0.0.1:40797/.well-known/oauth-authorization-server","status":200,"durationMs":32}],"flaky":false,"checks":[]},{"step":"tools_list","status":"passed","durationMs":27,"message":"Revision 2025-11-25; 3 tools","flaky":false,"checks":[]},{"step":"smoke_call","status":"passed","durationMs":14,"message":"\"list_orders\" is answered","flaky":false,"checks":[]},{"step":"fixture_call","status":"passed","durationMs":15,"message":"1 fixture held","flaky":false,"checks":[{"label":"list_orders","kind":"tool","target":"list_orders","args":{},"status":"passed","durationMs":14,"message":"succeeded","excerpt":"{\"orders\":[{\"number\":\"AB-77\",\"customer\":\"test-customer-1\",\"item\":\"Teapot\",\"status\":\"shipped\"},{\"number\":\"AB-78\",\"customer\":\"test-customer-1\",\"item\":\"Two cups\",\"status\":\"packing\"}]}","flaky":false,"tests":[],"consoleOutput":[]}]}],"coverage":{"covered":1,"total":3,"uncovered":[{"kind":"tool","name":"get_order_status"},{"kind":"tool","name":"request_invoice"}]}},"connector":"shop","position":1}');
INSERT INTO public.run_events VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 11, 'finished', '{"id":"01a2c65f-19d3-7795-979d-510162912fb1","status":"finished","source":"api","createdAt":"2026-12-30T09:54:11.027Z","dueAt":null,"retryOf":null,"filter":null,"verdict":"passed","summary":"2 connectors passed; 2 of 2 fixtures held.","durationMs":354,"connectors":[{"name":"js","version":2,"draft":false,"verdict":"passed","firstFailedStep":null},{"name":"shop","version":1,"draft":false,"verdict":"passed","firstFailedStep":null}]}');
INSERT INTO public.run_reports VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', '{"formatVersion":1,"verdict":"passed","summary":"2 connectors passed; 2 of 2 fixtures held.","startedAt":"2026-12-30T09:54:11.093Z","durationMs":354,"connectors":[{"name":"js","version":2,"verdict":"passed","firstFailedStep":null,"endpoint":"inline code","transport":"sandbox","protocolVersion":null,"server":null,"findings":[],"steps":[{"step":"config","status":"passed","durationMs":0,"message":"All that it needs is here","flaky":false,"checks":[]},{"step":"reachable","status":"passed","durationMs":15,"message":"The code is valid, and defines `execute`","flaky":false,"checks":[]},{"step":"auth","status":"not_applicable","durationMs":0,"message":"A JavaScript tool has no sign-in","flaky":false,"checks":[]},{"step":"tools_list","status":"passed","durationMs":0,"message":"1 tool, `js`","flaky":false,"checks":[]},{"step":"smoke_call","status":"passed","durationMs":1,"message":"\"js\" is answered","flaky":false,"checks":[]},{"step":"fixture_call","status":"passed","durationMs":29,"message":"1 fixture held","flaky":false,"checks":[{"label":"js","kind":"tool","target":"js","args":{},"status":"passed","durationMs":1,"message":"contains \"length 21\"","excerpt":"length 21","flaky":false,"tests":[],"consoleOutput":[]}]}],"coverage":{"covered":1,"total":1,"uncovered":[]}},{"name":"shop","version":1,"verdict":"passed","firstFailedStep":null,"endpoint":"http://127.0.0.1:39045/mcp","transport":"http","protocolVersion":"2025-11-25","server":"storefront 1.0.0","findings":[],"steps":[{"step":"config","status":"passed","durationMs":0,"message":"All that it needs is here","flaky":false,"checks":[]},{"step":"reachable","status":"passed","durationMs":256,"message":"The endpoint answers","flaky":false,"checks":[]},{"step":"auth","status":"passed","durationMs":39,"message":"The server accepts a stored token for `customer`","exchanges":[{"purpose":"request for resource metadata","method":"GET","url":"http://127.0.0.1:39045/.well-known/oauth-protected-resource/mcp","status":200,"durationMs":7},{"purpose":"request for provider metadata","method":"GET","url":"http://127.0.0.1:40797/.well-known/oauth-authorization-server","status":200,"durationMs":32}],"flaky":false,"checks":[]},{"step":"tools_list","status":"passed","durationMs":27,"message":"Revision 2025-11-25; 3 tools","flaky":false,"checks":[]},{"step":"smoke_call","status":"passed","durationMs":14,"message":"\"list_orders\" is answered","flaky":false,"checks":[]},{"step":"fixture_call","status":"passed","durationMs":15,"message":"1 fixture held","flaky":false,"checks":[{"label":"list_orders","kind":"tool","target":"list_orders","args":{},"status":"passed","durationMs":14,"message":"succeeded","excerpt":"{\"orders\":[{\"number\":\"AB-77\",\"customer\":\"test-customer-1\",\"item\":\"Teapot\",\"status\":\"shipped\"},{\"number\":\"AB-78\",\"customer\":\"test-customer-1\",\"item\":\"Two cups\",\"status\":\"packing\"}]}","flaky":false,"tests":[],"consoleOutput":[]}]}],"coverage":{"covered":1,"total":3,"uncovered":[{"kind":"tool","name":"get_order_status"},{"kind":"tool","name":"request_invoice"}]}}]}');
INSERT INTO public.runs VALUES ('01a2c65f-19d3-7795-979d-510162912fb1', 'default', 'api', 'finished', 1798624451027, NULL, NULL, NULL, 'passed', '2 connectors passed; 2 of 2 fixtures held.', 354);
INSERT INTO public.sealed VALUES ('', 'key_check', '', '6621f8ea69bc', '\x37af83317c60923f0966792e70627001c877270ef270ffe00d2ffbb707784c154afe4cb17370b6bf', NULL);
INSERT INTO public.sealed VALUES ('default', 'secret', 'KEY', '6621f8ea69bc', '\x5ffdf0049f9a5299efbf56325ca9d18a110ac9d98010c85f407b7f05631b715ea6d9bfa97d8fe598ff5c9eb367b53107a0ac93c98b900c25f043e152d8', NULL);
INSERT INTO public.sealed VALUES ('default', 'grants', 'customer', '6621f8ea69bc', '\xfb2f6fc030eb10375e3e4e6935d4ef658f22793c36cd661f627dd4fb3bbb605162a6e6572c325efda1b2ac8954e5e1ccbca5dd8af5db948d2bd050f1488a88233310a52a98576eb4a8233e7e5d907c54b93ab70d22cdadad0a2f35b3c1693c00854bc599c31c1d4edbc0ca0cf0ff4df459602267a42ddd722a9949774a8abfa77bf268a2d7a897084ae454fb9e4d000113d9376d3dc0bea53a314856bfef4103ff1a4802de6f9f0033b1e2fd90d69a69bbd5159495e529ffaddc53ff4808f5fa29641609a71808b49ee03ca17b2720dede2bcb0df17c69ba171a02eafc5b749b6bd0f7bada6d4c98100bcea7e8957f1d76088e7ceda2dac7f809801df7efba436cac0f0a8c97b81188156cd39979d633ed880e4a801bedc3d9126958c6078f386c11e1996bfe18f406ddb47515ec6b72055ff75b473d1871510c24122fa64dd273eeff291e53736173492c31ad2240e3416f32d468a0bcf1eb6f4b485376b4276e60eba29db08e29b3b57adbc7b3049efac8970f311ad2393b79d5a1945dcdbd5d5bc28b7aa3395d02405a19cd3150bd39013fa66c878385e962128cf6e1f35d782bd5d1eabfde76f0bc9123724d465b63b2c6ddf3815289c9b9d0f708b1203ff3f63393bb55d0919ecf894eb5281055bb8724a7e0932ef47e4c994ae41637ba8acf6d8caf55d3bc74dbe34d48929aa76a8bf96cffbe3ffa238d342c94c7117ec60e04ec4beddf1574b8ac473b4a5c8ea821eb72b3bcadca3024bc562034339125fa9b751c0445ee6e0ef1b98afd5dc1faaa69b94b85aafed85749bf389701164d5901d238e714812b0f1559490b46485a792179cbe6448bb5d993c9a25e856efc86a19f81e78f66460ff0e8f77ac883673f151beec40d68beb420426ff72d223057141b070fb06429ef638258797c39d78af0e969d61314d53455a2b2b6eae14bbfd85163ad1b2a389e3cfb154be1cc7753f7c2ae1453f71986b419a707e4779d1709e8b668ffc6de758c1cec236120bf78aca64638a530d2338e4bdc50ff1b91757ef021f754233a6dd03d14b74d666d4cb3ce487524a0ae8f723b3fa0157f79974752f6c2c2e466ea78c33a2c05cf1d3394e55f27d5584048fa2bf721a1e8135f5dd605b48fc27175cfa6118e55e98f896db63cf4ad99dc15daf32eb8049e010cebcd8ec7ce8c1f8144d8a8fae8c89731f8b17ec025c8a50d386481eff182714f61a0061141b6fe6c78471ce025d579c9705619726b808507ad9068dbb3378f03508623c3f87b3cf4b69e4830932b3d5994b747f8f89701487a3af276501e6ebb2cf9756da560a9cc3965ef6452afc587f97b0c8fe672e26b119fb7cf147b65e807684b80f25a7eb9ecbc487aeb13ea3bbb1d5bd5f79803c99115e43b15e4c1876d39c63ec1c3ac01abe7798ee3fa45dc00069d9a8842589f9de69da1f4b30d90e26477ac55e83ffd0e82c3e17dc1b37f2f47468f11fe7c65363dd6d9e0a6b94b4b5ca9154c73095397fe9158de4f4b95109dd7e3b436d3563a114d23bae4b7f86c64443f828317519faa8f5a782824d94368ee6039816256700ca725515550453a0648228a1020077338c09c25a04904c27cd392f05315ba99bd6b4743bf617f3498d7ee9324f6d2cfba9d60c9c7e02de7cae3340907515f98f35c02ef37ac31568838f97b05bfabb357783ac356cd26a9c624ef5ae635215fd6f46fa19b5722ab6cee833f42fe39da9b05de2936984e710fec014c028dc91f35cfcde938ea09b9da6555cf70258518efdb16833e033d4a9c95b35f5ae10a6e15a21faae5a900a9cf173698381f80a6a2eb476b8977a2744cfe2a937b21b1ea3e04bee1ce4d341529cd60acbba52b929f2207d3dcfe151dc8818f13eacc75b42bf89f2039d7ea8b35ed6a1124d812772234ff0c9503b3859cb498a740737f00b26b1fa69021b3ee6500febb9efa279125ee7982cedd7b82e12696704ade9164f6780f1b1f86dfe74bb92f61b9f590fe104ed6e5f1227929c663377e6bf9f97ee291f3078f891e3ff47e4bbabf1d454010a3eab4d4edfbc4a09493864bd2a9e808', NULL);
INSERT INTO public.sealed VALUES ('default', 'grants', 'clerk', '6621f8ea69bc', '\x4dca051342631536b6e752c820a84af43d097a3abe43f11e4ad4b21a895b5e7a3513bb19da2747994f7389ec3a514d5b632db0ebab61ca70535eaa5f69547b20055a733e6b64620b5d405b45acac81797e920276a600fe3995fdae952eebd65868f32b45c3374feeb2f235b212913df0d883b6d6523d766eeceaf41ea0caec27123b9c68082d5057d2874bfcb2e9d83c63fa2ce2a474cf9898faa3cb110492f53f1fa3c00e00969da3c23768b5e8b9da0caaeee0044e439fb2', NULL);
INSERT INTO public.sealed VALUES ('default', 'password', 'clerk', '6621f8ea69bc', '\x1acaa4d21fa01523e7ae68c358697ae3dc959276ce737506df88b9f9ce74cf9e6ef69af64af305ee3e7b618649b08bfc7fdf2bb660bd6630c968014aadfb24ab', NULL);
INSERT INTO public.sealed VALUES ('default', 'recent_result', 'AN_dwgHqMStdY6cv0198NhH8HQuHYIlItdG0kDdONdk', '6621f8ea69bc', '\x6363194e449443a3fe962cfae1ba763f4c0a7ecb5a9465806489a5c8302a5d617737eabe1945e2b1434f832023f9a5aa95006b9a6a3a906c0202a7587a89b01a68227e8a3896db7a36f272f8670e1e8faa2201a9eb7bd0b10e8060ece2a39d1bd50db90483a3d5075053da7ca2be1b3ba55bcc806bc83306f8d11c6281c4fffe608574ad40645334420c22ca8c810b4cce8865e7ee97b2c2ec362242c2376a0d32b3f7b0fa64a35d587e83d9017f0e780062ed5041cffd0e0e9e15d2', 1798710853286);
INSERT INTO public.secrets VALUES ('default', 'KEY', NULL, NULL, NULL, 1798624449685);
INSERT INTO public.sessions VALUES ('J7bhau-FstlfQlTuGYYSSSlXFyIfVXr5dx8cG7C9AOw', 'link', NULL, 1798628049605);
INSERT INTO public.snapshots VALUES ('default', 'js', 'CltJIV8xiQnw8aFEEwhqmFmBHkBn1XE6mYE0CYwCv8k', '{"protocolVersion":null,"clientCapabilities":null,"tools":{"js":{"inputSchema":{"type":"object"},"name":"js"}},"prompts":{},"resources":{},"resourceTemplates":{}}', 1798624451205, NULL, 1798624451205);
INSERT INTO public.snapshots VALUES ('default', 'shop', 'gU-wxE_k3T0Z4F6tbyyXNT8vPnmFgZfe7qHMN1Hu2PE', '{"protocolVersion":"2025-11-25","clientCapabilities":{"elicitation":{"form":{},"url":{}}},"tools":{"get_order_status":{"annotations":{"readOnlyHint":true},"description":"Gives one order","inputSchema":{"properties":{"order_number":{"description":"Such as AB-77","type":"string"}},"required":["order_number"],"type":"object"},"name":"get_order_status"},"list_orders":{"annotations":{"readOnlyHint":true},"description":"Lists the customer''s orders","inputSchema":{"properties":{},"type":"object"},"name":"list_orders"},"request_invoice":{"description":"Asks for an order''s invoice","inputSchema":{"properties":{"order_number":{"description":"Such as AB-77","type":"string"}},"required":["order_number"],"type":"object"},"name":"request_invoice"}},"prompts":{},"resources":{},"resourceTemplates":{}}', 1798624451464, NULL, 1798624451464);
INSERT INTO public.test_accounts VALUES ('default', 'customer', '{"type":"oauth"}', NULL, NULL, 1798624450059, 1798624450059);
INSERT INTO public.test_accounts VALUES ('default', 'clerk', '{"type":"password"}', 'test-customer-1', 1798624450967, 1798624450837, 1798624450967);
INSERT INTO public.tokens VALUES ('01a2c65f-1484-7212-9070-e496696e1cd0', 'default', 'editor', 'editor', '4GedhIJRCeGKXxPP3rIeFHzllyHAJ8u_2xtYmqjHai8', 1798624449668, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-1529-7264-8233-0440204c2043', 'default', 'connector/js', 'js', 'js', 'js', NULL, 0, 'js
js
', '{"name":"js","description":null,"inputSchema":{"type":"object"}}', '{"npmPackageName":"js","npmVersion":null,"category":null,"env":[],"isOfficial":false}', '[]', 'HEALTHY', 'HEALTHY', '{"importHealth":"HEALTHY","executionHealth":"HEALTHY","healthCheckError":null,"lastHealthCheck":1798624451227,"lastError":null,"lastSuccessAt":1798624451227,"flaky":false,"confidence":0.2065,"incidentSince":null,"nextCheckAt":1799229251227,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"11","changes":"00","trials":"11"},"execution":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"importError":null,"executionError":null}}', 1799229251227, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-1b85-70d7-a9f9-680a0150811a', 'default', 'connector/shop', 'list_orders', 'shop', 'shop', NULL, 0, 'list_orders
shop
lists the customer''s orders', '{"name":"list_orders","description":"Lists the customer''s orders","inputSchema":{"type":"object","properties":{}}}', '{"npmPackageName":"shop","npmVersion":null,"category":null,"env":[],"isOfficial":false}', '[]', 'HEALTHY', 'HEALTHY', '{"importHealth":"HEALTHY","executionHealth":"HEALTHY","healthCheckError":null,"lastHealthCheck":1798624451476,"lastError":null,"lastSuccessAt":1798624451476,"flaky":false,"confidence":0.2065,"incidentSince":null,"nextCheckAt":1799229251476,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"11","changes":"00","trials":"11"},"execution":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"importError":null,"executionError":null}}', 1799229251476, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-1b86-73b0-a54f-f1fa13241f44', 'default', 'connector/shop', 'get_order_status', 'shop', 'shop', NULL, 0, 'get_order_status
shop
gives one order', '{"name":"get_order_status","description":"Gives one order","inputSchema":{"type":"object","properties":{"order_number":{"type":"string","description":"Such as AB-77"}},"required":["order_number"]}}', '{"npmPackageName":"shop","npmVersion":null,"category":null,"env":[],"isOfficial":false}', '[]', 'HEALTHY', 'UNKNOWN', '{"importHealth":"HEALTHY","executionHealth":"UNKNOWN","healthCheckError":null,"lastHealthCheck":1798624451462,"lastError":null,"lastSuccessAt":null,"flaky":false,"confidence":0.0,"incidentSince":null,"nextCheckAt":1799229251462,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"execution":{"health":"UNKNOWN","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"","changes":"","trials":""},"importError":null,"executionError":null}}', 1799229251462, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-1b86-73b0-a54f-f1fbe5154654', 'default', 'connector/shop', 'request_invoice', 'shop', 'shop', NULL, 0, 'request_invoice
shop
asks for an order''s invoice', '{"name":"request_invoice","description":"Asks for an order''s invoice","inputSchema":{"type":"object","properties":{"order_number":{"type":"string","description":"Such as AB-77"}},"required":["order_number"]}}', '{"npmPackageName":"shop","npmVersion":null,"category":null,"env":[],"isOfficial":false}', '[]', 'HEALTHY', 'UNKNOWN', '{"importHealth":"HEALTHY","executionHealth":"UNKNOWN","healthCheckError":null,"lastHealthCheck":1798624451462,"lastError":null,"lastSuccessAt":null,"flaky":false,"confidence":0.0,"incidentSince":null,"nextCheckAt":1799229251462,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"execution":{"health":"UNKNOWN","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"","changes":"","trials":""},"importError":null,"executionError":null}}', 1799229251462, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-1bd2-74a4-9c02-bf883cd50d62', 'default', 'package/crash', 'crash', NULL, 'crash', 'testing', 1, 'crash
crash
has a bug', '{"name":"crash","description":"Has a bug","inputSchema":{"type":"object"}}', '{"npmPackageName":"crash","npmVersion":"1.0.0","category":"testing","env":[],"isOfficial":true}', '["crash@example.com"]', 'HEALTHY', 'BROKEN', '{"importHealth":"HEALTHY","executionHealth":"BROKEN","healthCheckError":"TypeError: Cannot read properties of undefined (reading ''length'')","lastHealthCheck":1798624452594,"lastError":{"message":"TypeError: Cannot read properties of undefined (reading ''length'')","category":"broken","rule":"null-access"},"lastSuccessAt":null,"flaky":false,"confidence":0.0,"incidentSince":1798624452594,"nextCheckAt":1798624752594,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"execution":{"health":"BROKEN","excuse":null,"incidentSince":1798624452594,"doubtedSince":1798624452594,"transientsInARow":0,"firstTransientAt":0,"successes":"0","changes":"0","trials":"0"},"importError":null,"executionError":"TypeError: Cannot read properties of undefined (reading ''length'')"}}', NULL, NULL);
INSERT INTO public.tools VALUES ('01a2c65f-21d8-73e2-a1c5-6bf565309816', 'default', 'connector/crasher', 'crash', 'crasher', 'crash', NULL, 0, 'crash
crash
has a bug', '{"name":"crash","description":"Has a bug","inputSchema":{"type":"object"}}', '{"npmPackageName":"crash","npmVersion":"1.0.0","category":null,"env":[],"isOfficial":false}', '["crash@example.com"]', 'HEALTHY', 'BROKEN', '{"importHealth":"HEALTHY","executionHealth":"BROKEN","healthCheckError":"TypeError: Cannot read properties of undefined (reading ''length'')","lastHealthCheck":1798624453272,"lastError":{"message":"TypeError: Cannot read properties of undefined (reading ''length'')","category":"broken","rule":"null-access"},"lastSuccessAt":null,"flaky":false,"confidence":0.0,"incidentSince":1798624453272,"nextCheckAt":1798624753272,"memory":{"import":{"health":"HEALTHY","excuse":null,"incidentSince":null,"doubtedSince":null,"transientsInARow":0,"firstTransientAt":0,"successes":"1","changes":"0","trials":"1"},"execution":{"health":"BROKEN","excuse":null,"incidentSince":1798624453272,"doubtedSince":1798624453272,"transientsInARow":0,"firstTransientAt":0,"successes":"0","changes":"0","trials":"0"},"importError":null,"executionError":"TypeError: Cannot read properties of undefined (reading ''length'')"}}', 1798624753272, NULL);
INSERT INTO public.totals VALUES ('default', 1798621200000, 'js', 'js', 1, 0, 1, 1);
INSERT INTO public.totals VALUES ('default', 1798621200000, 'shop', 'list_orders', 1, 0, 14, 14);
INSERT INTO public.totals VALUES ('default', 1798621200000, 'npm:crash', 'crash', 1, 1, 105, 105);
INSERT INTO public.totals VALUES ('default', 1798621200000, 'crasher', 'crash', 1, 1, 120, 120);
INSERT INTO public.versions VALUES ('default', 'js', 1, 'api', 'code', 0, 'editor', 1798624449815, '{"code":"async function execute(params, config) { return `length ${config.KEY.length}` }","fixtures":{"calls":[{"tool":"js","expect":{"contains":"length 21"},"args":{"note":"planted-workspace-key"}}]},"secrets":{"KEY":"${KEY}"},"description":"Send Bearer planted-bearer-1234"}');
INSERT INTO public.versions VALUES ('default', 'js', 2, 'api', 'code', 0, 'editor', 1798624449926, '{"code":"async function execute(params, config) { return `length ${config.KEY.length}` }","fixtures":{"calls":[{"tool":"js","expect":{"contains":"length 21"}}]},"secrets":{"KEY":"${KEY}"}}');
INSERT INTO public.versions VALUES ('default', 'js', 3, 'api', 'code', 0, 'editor', 1798624450014, '{"code":"// A draft\nasync function execute(params, config) { return `length ${config.KEY.length}` }","fixtures":{"calls":[{"tool":"js","expect":{"contains":"length 21"}}]},"secrets":{"KEY":"${KEY}"}}');
INSERT INTO public.versions VALUES ('default', 'shop', 1, 'api', 'url', 0, 'editor', 1798624450082, '{"url":"http://127.0.0.1:39045/mcp","auth":"customer","fixtures":{"calls":[{"tool":"list_orders"}]}}');
INSERT INTO public.versions VALUES ('default', 'till', 1, 'api', 'url', 0, 'editor', 1798624450876, '{"url":"http://127.0.0.1:39045/mcp","auth":"clerk"}');
INSERT INTO public.versions VALUES ('default', 'crasher', 1, 'api', 'npm', 0, 'TOOLVOUCH_ADMIN_TOKEN', 1798624452647, '{"npm":"crash"}');
INSERT INTO public.workspaces VALUES ('default', 1798624449557, 30, 5, 0, NULL);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.account_locks
    ADD CONSTRAINT account_locks_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.badges
    ADD CONSTRAINT badges_code_key UNIQUE (code);
ALTER TABLE ONLY public.badges
    ADD CONSTRAINT badges_pkey PRIMARY KEY (workspace, connector);
ALTER TABLE ONLY public.channels
    ADD CONSTRAINT channels_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.connectors
    ADD CONSTRAINT connectors_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.executions
    ADD CONSTRAINT executions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.monitors
    ADD CONSTRAINT monitors_pkey PRIMARY KEY (workspace, connector);
ALTER TABLE ONLY public.observations
    ADD CONSTRAINT observations_pkey PRIMARY KEY (tool_id, number);
ALTER TABLE ONLY public.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (workspace, owner);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.run_connectors
    ADD CONSTRAINT run_connectors_pkey PRIMARY KEY (run_id, place);
ALTER TABLE ONLY public.run_events
    ADD CONSTRAINT run_events_pkey PRIMARY KEY (run_id, number);
ALTER TABLE ONLY public.run_reports
    ADD CONSTRAINT run_reports_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_retry_of_key UNIQUE (retry_of);
ALTER TABLE ONLY public.sealed
    ADD CONSTRAINT sealed_pkey PRIMARY KEY (workspace, kind, name);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (workspace, connector);
ALTER TABLE ONLY public.test_accounts
    ADD CONSTRAINT test_accounts_pkey PRIMARY KEY (workspace, name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tools
    ADD CONSTRAINT tools_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tools
    ADD CONSTRAINT tools_workspace_owner_name_key UNIQUE (workspace, owner, name);
ALTER TABLE ONLY public.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (workspace, hour, connector, tool);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (workspace, connector, version);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (name);
CREATE INDEX alerts_by_incident ON public.alerts USING btree (incident_id, id);
CREATE INDEX alerts_by_workspace ON public.alerts USING btree (workspace, id);
CREATE INDEX audit_by_workspace ON public.audit USING btree (workspace, id);
CREATE INDEX errors_by_time ON public.observations USING btree (workspace, observed_at) WHERE (fingerprint IS NOT NULL);
CREATE INDEX executions_by_connector ON public.executions USING btree (workspace, connector, started_at, id);
CREATE INDEX executions_by_run ON public.executions USING btree (workspace, run_id, started_at, id) WHERE (run_id IS NOT NULL);
CREATE INDEX executions_by_source ON public.executions USING btree (workspace, source, started_at, id);
CREATE INDEX executions_by_status ON public.executions USING btree (workspace, status, started_at, id);
CREATE INDEX executions_by_time ON public.executions USING btree (workspace, started_at, id);
CREATE INDEX executions_by_tool ON public.executions USING btree (workspace, tool, started_at, id);
CREATE INDEX incidents_by_workspace ON public.incidents USING btree (workspace, id);
CREATE UNIQUE INDEX incidents_open ON public.incidents USING btree (workspace, subject) WHERE (ended_at IS NULL);
CREATE INDEX jobs_by_lease ON public.jobs USING btree (lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX jobs_waiting ON public.jobs USING btree (lane, due_at, id) WHERE (lease_until IS NULL);
CREATE INDEX monitors_by_next ON public.monitors USING btree (next_at) WHERE (next_at IS NOT NULL);
CREATE INDEX observations_by_time ON public.observations USING btree (workspace, observed_at);
CREATE INDEX run_connectors_by_connector ON public.run_connectors USING btree (workspace, connector, run_id);
CREATE INDEX runs_by_time ON public.runs USING btree (workspace, created_at);
CREATE INDEX runs_by_workspace ON public.runs USING btree (workspace, id);
CREATE INDEX shares_by_run ON public.shares USING btree (run_id);
CREATE INDEX tokens_by_workspace ON public.tokens USING btree (workspace, id);
CREATE INDEX tools_by_next_check ON public.tools USING btree (next_check_at) WHERE (next_check_at IS NOT NULL);
CREATE INDEX tools_by_package ON public.tools USING btree (workspace, package, name, id);
