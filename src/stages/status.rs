//! The briefing: who is acting, what they may touch, and what comes next.
