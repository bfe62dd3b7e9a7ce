//! The built-in credential formats, one a line.
//!
//! A shape is literal text and `{alphabet:length}` pieces, where a length is `36`, `32-40` or
//! `80-`. `(a|b)` is a choice, a space separates whole shapes, and what precedes `^` is no part of
//! the secret. The first literal is the automaton's keyword. Pieces are greedy, so the literal
//! after a piece of varying length must start outside its alphabet.

use std::ops::Range;

use crate::finding::{Confidence, Finding};
use crate::kind::Kind;

/// A built-in credential format.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The name that findings carry, such as `github-token`.
    pub id: &'static str,
    /// The name for people.
    pub label: &'static str,
    #[cfg_attr(not(feature = "generate"), allow(dead_code))]
    pub(super) rule: Rule,
}

/// An in-house token format: a `[[secret]]` entry of the config.
#[derive(Clone, Debug)]
pub struct CustomFormat {
    /// The name that findings carry.
    pub id: String,
    /// The literal, case-sensitive start of every token.
    pub prefix: String,
    /// The characters and ranges that may follow the prefix, such as `a-zA-Z0-9`.
    pub alphabet: String,
    /// The least and the greatest length of the part after the prefix.
    pub length: (usize, usize),
}

/// How a format is recognised.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "generate"), allow(dead_code))]
pub(super) enum Rule {
    /// By its shapes.
    Shapes(&'static str),
    /// By code of its own, at each of the keywords.
    Keywords(Kind, &'static [&'static str]),
}

/// What `scan_field` reports for a secret key that holds a literal. No keyword leads to it.
pub(super) const SECRET_FIELD: Format =
    coded("secret-field", "literal in a secret field", Kind::Named, &[]);

/// A value that follows its name without being assigned to it. `named-secret`'s keywords lead here.
pub(super) const STATED_SECRET: Format =
    coded("stated-secret", "value stated for a secret's name", Kind::Named, &[]);

/// A value in a secret's column of a CSV file or a sheet. No keyword leads to it.
pub(super) const COLUMN_SECRET: Format =
    coded("column-secret", "value in a secret's column", Kind::Named, &[]);

/// Every built-in format.
#[rustfmt::skip]
pub const FORMATS: &[Format] = &[
    // AI providers
    token("anthropic-key", "Anthropic API key", "sk-ant-(api|admin){digit:2}-{url:80-}"),
    token("anthropic-oauth-token", "Anthropic OAuth or session token", "sk-ant-(oat|ort|sid){digit:2}-{url:80-}"),
    token("openai-key", "OpenAI API key", "sk-(proj|svcacct|admin|None)-{url:40-} sk-{alnum:48}"),
    token("sk-key", "API key of DeepSeek or a similar provider", "sk-{alnum:32-47} sk-{alnum:49-64}"),
    token("openrouter-key", "OpenRouter API key", "sk-or-v1-{hex:64}"),
    token("skillbake-token", "skillbake HTTP token", "skillbake_{hex:64}"),
    token("minimax-key", "MiniMax API key", "sk-api-{url:100-}"),
    token("google-api-key", "Google or Gemini API key", "AIza{url:35} AQ.Ab8RN6{url:44}"),
    token("huggingface-token", "Hugging Face token", "(hf_|api_org_){alnum:34-40}"),
    token("groq-key", "Groq API key", "gsk_{alnum:52}"),
    token("xai-key", "xAI API key", "xai-{alnum:70-120}"),
    token("perplexity-key", "Perplexity API key", "pplx-{alnum:48}"),
    token("replicate-token", "Replicate API token", "r8_{alnum:37}"),
    token("cerebras-key", "Cerebras API key", "csk-{lower:48}"),
    token("together-key", "Together AI API key", "tgp_v1_{url:43}"),
    token("nvidia-key", "NVIDIA API key", "nvapi-{url:60-70}"),
    token("voyage-key", "Voyage AI API key", "pa-{url:43}"),
    token("bedrock-key", "Amazon Bedrock API key", "ABSK{base64:109-269}{=:0-2} bedrock-api-key-{base64:100-}{=:0-2}"),
    token("langsmith-key", "LangSmith API key", "lsv2_(pt|sk)_{hex:32}_{hex:10}"),
    token("langfuse-key", "Langfuse secret key", "sk-lf-{a-f0-9-:36}"),
    token("llamacloud-key", "LlamaCloud API key", "llx-{alnum:44-52}"),
    token("pinecone-key", "Pinecone API key", "pcsk_{alnum:5-6}_{alnum:63}"),
    token("tavily-key", "Tavily API key", "tvly-(|dev-|prod-){alnum:32-64}"),
    token("firecrawl-key", "Firecrawl API key", "fc-{hex:32}"),
    token("elevenlabs-key", "ElevenLabs API key", "sk_{hex:48}"),
    token("cartesia-key", "Cartesia API key", "sk_car_{a-zA-Z0-9_:20-24}"),
    token("runpod-key", "RunPod API key", "rpa_{alnum:46}"),
    token("wandb-key", "Weights & Biases API key", "wandb_v1_{a-zA-Z0-9_:77}"),
    token("apify-token", "Apify API token", "apify_api_{alnum:34-38}"),
    token("jina-key", "Jina AI API key", "jina_{url:60}"),
    token("e2b-key", "E2B API key", "e2b_{hex:40}"),
    token("browserbase-key", "Browserbase API key", "bb_(live|test)_{url:27}"),
    token("context7-key", "Context7 API key", "ctx7sk-{a-f0-9-:36}"),
    // Clouds and hosting
    token("aws-access-key", "AWS access key ID", "(AKIA|ASIA|ABIA|ACCA){upper:16}"),
    token("google-client-secret", "Google OAuth client secret", "GOCSPX-{url:28}"),
    token("google-access-token", "Google OAuth access token", "ya29.(|c.){url:50-}"),
    token("google-refresh-token", "Google OAuth refresh token", "1//0{url:40-}"),
    token("azure-client-secret", "Microsoft Entra client secret", "{a-zA-Z0-9_.~-:3}(7|8)Q~{a-zA-Z0-9_.~-:31-34}"),
    token("azure-storage-key", "Azure Storage or Cosmos DB key", "AccountKey=^{base64:86}=="),
    token("azure-shared-key", "Azure shared access key", "SharedAccessKey=^{base64:43}="),
    token("azure-service-key", "Azure service key or DevOps token", "{alnum:52}JQQJ9{alnum:27}"),
    token("alibaba-access-key", "Alibaba Cloud access key ID", "LTAI{alnum:17-21}"),
    token("tencent-secret-id", "Tencent Cloud secret ID", "AKID{alnum:32}"),
    token("digitalocean-token", "DigitalOcean token", "do(p|o|r)_v1_{hex:64}"),
    token("cloudflare-token", "Cloudflare API token", "cf(u|a)t_{alnum:48}"),
    token("cloudflare-origin-key", "Cloudflare Origin CA key", "v1.0-{hex:24}-{hex:146}"),
    token("heroku-key", "Heroku API key", "HRKU-{url:60} HRKU-{a-f0-9-:36}"),
    token("vercel-token", "Vercel token", "vc(p|i|a|r|k)_{url:56}"),
    token("netlify-token", "Netlify access token", "nfp_{alnum:36}"),
    token("fly-token", "Fly.io token", "fm2_{base64:100-}{=:0-2} fo1_{url:43}"),
    token("render-key", "Render API key", "rnd_{alnum:28}"),
    token("deno-token", "Deno Deploy token", "dd(p|o)_{alnum:36}"),
    token("scalingo-token", "Scalingo API token", "tk-us-{url:48}"),
    token("upcloud-token", "UpCloud API token", "ucat_{alnum:24-32}"),
    token("openshift-token", "OpenShift user token", "sha256~{url:43}"),
    token("tailscale-key", "Tailscale key", "tskey-(api|auth|client)-{alnum:6-20}-{alnum:16-64}"),
    token("terraform-token", "HCP Terraform token", "{alnum:14}.atlasv1.{url:60-70}"),
    token("pulumi-token", "Pulumi access token", "pul-{hex:40}"),
    token("docker-swarm-token", "Docker Swarm join token", "SWMTKN-1-{lower:48-60}-{lower:24-30}"),
    token("yandex-key", "Yandex Cloud API key", "AQVN{url:35-38}"),
    token("amazon-client-secret", "Login with Amazon client secret", "amzn1.oa2-cs.v1.{hex:64}"),
    token("mapbox-secret-token", "Mapbox secret token", "sk.eyJ{url:40-}.{url:20-24}"),
    token("adafruit-key", "Adafruit IO key", "aio_{alnum:28}"),
    token("arcjet-key", "Arcjet key", "ajkey_{lower:26}"),
    // Databases and data
    token("supabase-token", "Supabase access token", "sbp_(|oauth_){hex:40}"),
    token("supabase-secret-key", "Supabase secret key", "sb_secret_{url:31}"),
    token("planetscale-token", "PlanetScale token or password", "pscale_(tkn|oauth|pw)_{url:32-64}"),
    token("neon-key", "Neon API key", "napi_{alnum:64}"),
    token("mongodb-atlas-secret", "MongoDB Atlas service account secret", "mdb_sa_sk_{url:40}"),
    token("cockroach-key", "CockroachDB Cloud API key", "CCDB1_{alnum:22}_{alnum:40}"),
    token("databricks-token", "Databricks token", "dapi{hex:32}"),
    token("astra-token", "DataStax Astra token", "AstraCS:{alnum:24}:{hex:64}"),
    token("aiven-password", "Aiven service password", "AVNS_{url:19}"),
    token("elastic-key", "Elastic Cloud API key", "essu_{a-zA-Z0-9+/_-:60-}{=:0-2}"),
    token("prefect-key", "Prefect API key", "pn(u|b)_{alnum:36}"),
    token("clickhouse-secret", "ClickHouse Cloud API secret", "4b1d{alnum:38}"),
    // Source hosts and CI
    token("github-token", "GitHub personal access token", "ghp_{alnum:36-251}"),
    token("github-fine-grained-token", "GitHub fine-grained access token", "github_pat_{a-zA-Z0-9_:82}"),
    token("github-app-token", "GitHub OAuth or app token", "gh(o|u|s|r)_{alnum:36-251}"),
    token("gitlab-token", "GitLab personal access token", "glpat-{a-zA-Z0-9_.-:20-320}"),
    token("gitlab-runner-token", "GitLab runner token", "glrt-{a-zA-Z0-9_.-:20-320} GR1348941{url:20}"),
    token("gitlab-service-token", "GitLab deploy, job or service token", "gl(dt|cbt|ptt|ft|imt|agent|oas|soat|ffct)-{url:20-80}"),
    token("gitlab-session", "GitLab session cookie", "_gitlab_session=^{lower:32}"),
    token("bitbucket-token", "Bitbucket token or app password", "ATBB{alnum:32} BBDC-{base64:32-}{=:0-2}"),
    token("atlassian-token", "Atlassian API token", "AT(A|C)TT3{a-zA-Z0-9_=-:100-}"),
    token("sourcegraph-token", "Sourcegraph access token", "sgp_(|local_|{hex:16}_){hex:40}"),
    token("circleci-token", "CircleCI token", "CCI(PAT|PRJ)_{alnum:22}_{hex:40}"),
    token("buildkite-token", "Buildkite token", "bkua_{lower:40-53} bk(aa|ar|ct)_{url:73-75}"),
    token("harness-key", "Harness API key", "(pat|sat).{url:22}.{hex:24}.{alnum:20}"),
    token("octopus-key", "Octopus Deploy API key", "API-{upper:26-32}"),
    token("sonar-token", "SonarQube token", "sq(u|p|a)_{hex:40}"),
    token("infracost-key", "Infracost API key", "ico-{alnum:32}"),
    // Package registries
    token("npm-token", "npm access token", "npm_{alnum:36}"),
    token("pypi-token", "PyPI upload token", "pypi-AgE{url:60-}"),
    token("rubygems-key", "RubyGems API key", "rubygems_{hex:48}"),
    token("crates-token", "Cargo registry token", "cio{alnum:32}"),
    token("nuget-key", "NuGet API key", "oy2{lower:43}"),
    token("clojars-token", "Clojars deploy token", "CLOJARS_{lower:60}"),
    token("packagist-token", "Private Packagist token", "packagist_(ort|out|acs)_{hex:64-96}"),
    token("docker-token", "Docker access token", "dckr_(pat|oat)_{url:27-32}"),
    token("artifactory-token", "Artifactory key or reference token", "AKCp{alnum:68-70} cmVmdGtu{alnum:56}"),
    token("cloudsmith-key", "Cloudsmith API key", "csa_{alnum:36}"),
    // Chat and mail
    token("slack-token", "Slack bot or user token", "xox(b|p|a|r|s|o|c)-{digit:1-15}-{a-zA-Z0-9-:24-160}"),
    token("slack-app-token", "Slack app-level token", "xapp-{digit:1}-{upper:9-13}-{digit:10-15}-{alnum:64}"),
    token("slack-config-token", "Slack configuration token", "xoxe(|.xoxb|.xoxp)-{digit:1}-{alnum:140-}"),
    token("slack-cookie", "Slack session cookie", "xoxd-{a-zA-Z0-9+/%:60-}{=:0-2}"),
    token("slack-webhook", "Slack webhook URL", "hooks.slack.com/(services|workflows|triggers)/^{upper:9-13}/{a-zA-Z0-9/:30-90}"),
    token("discord-webhook", "Discord webhook URL", "discord(|app).com/api/webhooks/^{digit:17-20}/{url:60-80}"),
    token("discord-bot-token", "Discord bot token", "(MT|Mj|Mz|ND|NT|Nj|Nz|OD|OT)(A|E|I|M|Q|U|Y|c|g|k){alnum:20-25}.{url:6}.{url:27-40}"),
    token("teams-webhook", "Microsoft Teams webhook URL", "/IncomingWebhook/^{hex:32}/{a-f0-9-:36}"),
    token("feishu-webhook", "Feishu or Lark webhook URL", "/open-apis/bot/v2/hook/^{a-f0-9-:36}"),
    token("zapier-webhook", "Zapier webhook URL", "hooks.zapier.com/hooks/catch/^{digit:5-10}/{alnum:6-10}"),
    token("telegram-token", "Telegram bot token", "{digit:8-12}:AA{url:32-33}"),
    token("twilio-key", "Twilio API key", "SK{hex:32}"),
    token("sendgrid-key", "SendGrid API key", "SG.{url:22}.{url:43}"),
    token("mailchimp-key", "Mailchimp API key", "{hex:32}-us{digit:1-2}"),
    token("mailgun-key", "Mailgun API key", "key-{hex:32}"),
    token("brevo-key", "Brevo API key", "x(keysib|smtpsib)-{hex:64}-{alnum:16}"),
    token("resend-key", "Resend API key", "re_{alnum:8}_{alnum:24}"),
    token("mailersend-token", "MailerSend API token", "mlsn.{alnum:30-100}"),
    token("onesignal-key", "OneSignal API key", "os_v2_(app|org)_{lower:103}"),
    token("facebook-token", "Facebook access token", "EAA(B|C|G|M){alnum:140-}"),
    // Payment and commerce
    token("stripe-key", "Stripe secret or restricted key", "(sk|rk)_(live|test|prod)_{alnum:24-247}"),
    token("stripe-webhook-secret", "Stripe or Svix webhook secret", "whsec_{base64:32-64}{=:0-2}"),
    token("square-token", "Square token or secret", "sq0(atp|csp)-{url:22-43}"),
    token("square-access-token", "Square access token", "EAAA{url:60}"),
    token("amazon-mws-token", "Amazon MWS token", "amzn.mws.{a-f0-9-:36}"),
    token("braintree-token", "Braintree access token", "access_token$production${lower:16}${hex:32}"),
    token("paddle-key", "Paddle API key", "pdl_(live|sdbx)_apikey_{lower:26}_{alnum:22}_{alnum:3}"),
    token("plaid-token", "Plaid access token", "access-(production|development)-{a-f0-9-:36}"),
    token("flutterwave-key", "Flutterwave secret key", "FLWSECK(|_TEST)-{alnum:32}-X"),
    token("xendit-key", "Xendit API key", "xnd_production_{alnum:56-72}"),
    token("polar-token", "Polar access token", "polar_(at|oat|pat)_{url:32-100}"),
    token("ramp-secret", "Ramp client secret", "ramp_sec_{alnum:48}"),
    token("shopify-token", "Shopify token or shared secret", "shp(at|ca|pa|ss)_{hex:32}"),
    token("shippo-token", "Shippo API token", "shippo_(live|test)_{hex:40}"),
    token("easypost-key", "EasyPost API key", "EZ(A|T)K{alnum:54}"),
    token("duffel-token", "Duffel API token", "duffel_(live|test)_{url:43}"),
    // Monitoring
    token("sentry-token", "Sentry auth token", "sntry(u|a)_{hex:64} sntrys_{a-zA-Z0-9+/=:60-}_{base64:43}"),
    token("grafana-token", "Grafana token", "glsa_{alnum:32}_{hex:8} (glc_|eyJrIjoi){base64:40-}{=:0-2}"),
    token("newrelic-key", "New Relic key", "NRAK-{upper:27} NRII-{url:32}"),
    token("axiom-token", "Axiom token", "xa(a|p)t-{a-f0-9-:36}"),
    token("honeycomb-key", "Honeycomb management key", "hc(a|x)mk_{lower:26}:{lower:32}"),
    token("dynatrace-token", "Dynatrace token", "dt0(c|s){digit:2}.{alnum:24}.{alnum:64}"),
    token("posthog-key", "PostHog personal API key", "phx_{url:41-49}"),
    token("segment-token", "Segment API token", "sgp_{alnum:64}"),
    token("rootly-key", "Rootly API key", "rootly_{hex:64}"),
    token("wakatime-key", "WakaTime API key", "waka_{a-f0-9-:36}"),
    // Secret stores
    token("vault-token", "HashiCorp Vault token", "hv(s|b|r).{url:24-}"),
    token("doppler-token", "Doppler token", "dp.(pt|ct|sa|st|scim|audit).{alnum:40-44} dp.st.{url:2-35}.{alnum:40-44}"),
    token("1password-token", "1Password service account token", "ops_eyJ{a-zA-Z0-9+/_-:200-}{=:0-3}"),
    token("1password-secret-key", "1Password Secret Key", "A3-{upper:6}-{A-Z0-9-:29-30}"),
    token("age-key", "age secret key", "AGE-SECRET-KEY-1{upper:58}"),
    token("unkey-key", "Unkey root key", "unkey_{alnum:20-32}"),
    // Work tools
    token("notion-token", "Notion token", "ntn_{alnum:46} secret_{alnum:43}"),
    token("linear-key", "Linear API key", "lin_(api|oauth)_{alnum:40-64}"),
    token("figma-token", "Figma access token", "figd_{url:38-42}"),
    token("airtable-token", "Airtable access token", "pat{alnum:14}.{hex:64}"),
    token("postman-key", "Postman API key", "PMAK-{hex:24}-{hex:34}"),
    token("hubspot-token", "HubSpot private app token", "pat-(na|eu){digit:1}-{a-f0-9-:36}"),
    token("dropbox-token", "Dropbox access token", "sl.(|u.){url:130-}"),
    token("contentful-token", "Contentful access token", "CFPAT-{url:43}"),
    token("typeform-token", "Typeform access token", "tfp_{a-zA-Z0-9_:59}"),
    token("readme-key", "ReadMe API key", "rdme_{lower:70}"),
    token("adobe-secret", "Adobe client secret", "p8e-{url:32}"),
    token("canva-secret", "Canva client secret", "cnvca{url:51}"),
    token("frameio-token", "Frame.io token", "fio-u-{url:64}"),
    // No one vendor's
    coded("private-key", "private key", Kind::Pem, &["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]),
    coded("jwt", "JSON Web Token", Kind::Jwt, &["eyJ"]),
    coded("jwk-private-key", "private JSON Web Key", Kind::Jwk, &["kty"]),
    coded("pgpass-password", "password in a .pgpass line", Kind::Pgpass, &[":*:", ":5432:", ":5433:", ":5434:", ":5439:", ":6432:", ":6543:", ":15432:", ":25060:", ":26257:", ":54322:"]),
    coded("url-password", "password in a URL", Kind::Url, &["://", ":\\/\\/"]),
    coded("command-password", "password in a command", Kind::UserOption, &[" -u ", "--user "]),
    coded("authorization-header", "credential in an authorization header", Kind::Header, &["bearer ", "basic ", "token "]),
    coded("named-secret", "value of a secret-named variable", Kind::Named, &["pass", "pwd", "secret", "token", "key", "auth", "credential"]),
    coded("flag-password", "password after a command's flag", Kind::Flag, &[" -p", " -P", " -a ", " -w ", " -k ", " -U "]),
    coded("sql-password", "password in SQL", Kind::Sql, &["identified ", "password for "]),
    coded("default-secret", "default value of a secret", Kind::Fallback, &["default", "fallback", "|| ", "?? ", "?: ", " or \"", " or '", "_or(", "_or_else(", "rElse(", "getenv(", "environ.get("]),
    STATED_SECRET,
    COLUMN_SECRET,
    SECRET_FIELD,
];

impl Format {
    pub(super) fn at(self, range: Range<usize>, confidence: Confidence) -> Finding<'static> {
        Finding { range, format: self.id, label: self.label, confidence }
    }
}

const fn token(id: &'static str, label: &'static str, shapes: &'static str) -> Format {
    let rule = Rule::Shapes(shapes);
    Format { id, label, rule }
}

const fn coded(
    id: &'static str,
    label: &'static str,
    kind: Kind,
    keywords: &'static [&'static str],
) -> Format {
    let rule = Rule::Keywords(kind, keywords);
    Format { id, label, rule }
}
