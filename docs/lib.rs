//! Makes the code in the manual part of the tests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("guide.md")]
struct Guide;

#[doc = include_str!("saves.md")]
struct Saves;

#[doc = include_str!("formats.md")]
struct Formats;

#[doc = include_str!("colliders.md")]
struct Colliders;

#[doc = include_str!("bodies.md")]
struct Bodies;

#[doc = include_str!("springs.md")]
struct Springs;

#[doc = include_str!("sway.md")]
struct Sway;
