//! A small shop as an MCP server, in any revision and on any transport. It is sound until a switch
//! gives it a fault.

mod browsers;
mod capabilities;
mod definitions;
mod http;
mod notes;
mod protocol;
mod sessions;
mod sign_in;
mod stdio;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use serde_json::Value;

#[derive(Parser)]
struct Switches {
    faults: Vec<Fault>,
    #[arg(long, default_value = "2025-11-25")]
    revision: String,
    /// Serve `/mcp` and `/sse` on a loopback port, and print that port
    #[arg(long)]
    listen: bool,
    /// Serve TLS, and write the certificate to this file
    #[arg(long)]
    certificate: Option<PathBuf>,
    /// Demand this bearer token
    #[arg(long)]
    token: Option<String>,
    /// Fields to change in the resource metadata. `ORIGIN` is the server's, and null removes one
    #[arg(long, default_value = "{}")]
    resource_metadata: String,
    /// The same for the provider's metadata
    #[arg(long, default_value = "{}")]
    provider_metadata: String,
    /// Answer every request with a 307 to this URL
    #[arg(long)]
    redirect: Option<String>,
    /// The definition of one more tool, which returns its argument `result`
    #[arg(long, value_parser = |text: &str| text.parse::<Value>())]
    tool: Option<Value>,
    /// A file with the list of tools to offer, in place of the shop's. It is read for each listing
    #[arg(long)]
    tools: Option<PathBuf>,
    /// Offer a notebook's tools, in place of the shop's
    #[arg(long)]
    notes: bool,
    /// Append the ids of this process and its children to this file
    #[arg(long)]
    pids: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Fault {
    // The process
    Banner,
    BannerWithoutNewline,
    CrashesAtStart,
    Mute,
    Garbage,
    Flood,
    Lingers,
    StartsSlowly,
    LeftoverProcess,
    // Detection
    ExitsOnDiscover,
    IgnoresDiscover,
    AnswersDiscoverLate,
    RejectsInitialize,
    ListsRevisionsInError,
    SpeaksBothEras,
    AgreesToAnyRevision,
    AnswersUnknownMethod,
    UnknownMethodIsInvalidParams,
    // Protocol edges
    SingleClient,
    EndsEarlierSession,
    NoPing,
    BadAcknowledgement,
    RefusesNotifications,
    IgnoresNotifications,
    BadCancellation,
    NoLogging,
    NoCompletion,
    NoSubscriptions,
    NoListening,
    BadCompletion,
    InvalidLogLevel,
    UndeclaredCapability,
    UnknownResource,
    UncheckedVersion,
    // Definitions
    TypeList,
    UnsupportedRef,
    BooleanSchema,
    EmptyChoice,
    ContradictorySchema,
    UnportablePattern,
    InvalidDefault,
    InvalidExample,
    SimilarTools,
    MisplacedResource,
    InvalidUri,
    // Lists
    RepeatsCursor,
    IgnoresBadCursor,
    ShufflesTools,
    ListsOnce,
    EndlessPages,
    EndlessItems,
    NoTemplates,
    OffersNothing,
    NothingReadOnly,
    // The notebook
    ErrorAsSuccess,
    GarblesText,
    HugeNumber,
    ShowsStackTrace,
    ShowsOwnPath,
    StaleText,
    MislabelsImage,
    ForgetsAwait,
    SkipsRow,
    CrossesAnswers,
    AnswersNewestSession,
    SharesState,
    IgnoresOwner,
    // Calls
    LogsToStdout,
    OmitsStructuredContent,
    BreaksOutputSchema,
    BreaksFormat,
    TokenExpired,
    HugeText,
    CrashesInTool,
    LacksKey,
    RateLimitsOnce,
    EndlessMessage,
    DeepNesting,
    Hangs,
    WrongId,
    Batches,
    OmitsResultType,
    // HTTP
    PlainJson,
    IgnoresOrigin,
    OmitsChallenge,
    BareUnauthorized,
    GuardsCallsOnly,
    ForgetsSession,
    UnknownSessionIs400,
    GatewayBlip,
    WebPage,
    DiscoverBlip,
    AsksToWait,
    BuffersEvents,
    KeepsEndedSession,
    InvalidSessionId,
    WeakSessionId,
    ForeignHost,
    UncheckedContentType,
    UncheckedMethodHeader,
    BadGetStatus,
    UnansweredMethod,
    /// Not a fault: it serves the MCP Inspector's page
    AllowsInspector,
    CorsLacksHeaders,
    CorsHidesSession,
    CorsGuardsPreflight,
    // Sign-in
    BadTokenStatus,
    AcceptsAnyToken,
    TrustsAnyJwt,
    NoPkce,
    BadResourceMetadata,
    BadProviderMetadata,
    MetadataMismatch,
    NamesMissingMetadata,
}

impl Switches {
    fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let shop = Arc::new(protocol::Shop::new(Switches::parse()));
    if shop.switches.listen { http::serve(shop).await } else { stdio::serve(shop).await }
}
