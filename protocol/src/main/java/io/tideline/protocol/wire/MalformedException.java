package io.tideline.protocol.wire;

/** Bytes that do not follow the protocol. The message is a clause that names the cause and quotes no input text. */
public class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MalformedException(String cause) {
        super(cause);
    }

    public MalformedException(String cause, Throwable underlying) {
        super(cause, underlying);
    }
}
