package io.tideline.protocol;

/** Why a request was refused: the error code that a client acts on, and a sentence that names the cause. */
public record Refusal(ErrorCode error, String message) {}
