//! Why an issuer's token is not admitted. No message quotes the token.

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the token is not a JWT access token that is signed with a public key")]
    Form,
    #[error("the token is not signed with a key of this server's issuer")]
    Signature,
    #[error("this server has not reached its issuer yet, so nobody can sign in; try again soon")]
    NoKeys,
    #[error("the token is from another issuer than this server's --issuer")]
    Issuer,
    #[error("the token was issued for another audience than this server's --audience")]
    Audience,
    #[error("the token has expired; sign in again")]
    Expired,
    #[error("the token is not valid yet; compare the clocks of this server and its issuer")]
    Early,
    #[error("the token lacks a valid `{0}`")]
    Claim(String),
    #[error("the token lacks the scope `{0}`; sign in again, and ask for it")]
    Scope(String),
    #[error(
        "none of your groups gives you a skill here; ask the library's owner to add one of them to a team's `groups`"
    )]
    NoTeam,
    #[error(
        "you are in more groups than the issuer puts into a token; ask its administrator to list only the groups that are assigned to this application"
    )]
    GroupsElsewhere,
}
