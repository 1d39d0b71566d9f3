//! Every rule of progression, through the public API.

mod catalogues;
mod claims;
mod costs;
mod discovery;
mod favourites;
mod features;
mod fixture;
mod leaks;
mod operator;
mod plans;
mod quests;
mod records;
mod takeover;
