package io.tideline.console;

/** A field that a form sends on without showing it. */
record HiddenField(String name, String value) {}
