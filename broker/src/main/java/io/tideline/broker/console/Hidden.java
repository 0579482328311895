package io.tideline.broker.console;

/** A field that a form sends on without showing it. */
record Hidden(String name, String value) {}
