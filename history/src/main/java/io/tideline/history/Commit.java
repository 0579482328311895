package io.tideline.history;

/** One attempt to commit a group's offset. Until it is told otherwise, it may take effect at any time, or never. */
public interface Commit {
    void acknowledged();

    /** It was answered with an error that means "not written". A timeout is not one. */
    void refused();
}
