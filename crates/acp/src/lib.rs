//! The Agent Client Protocol client.
