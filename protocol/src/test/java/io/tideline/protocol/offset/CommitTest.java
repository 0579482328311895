package io.tideline.protocol.offset;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitTest {
    private static final Commit PRESENT = new Commit(5, "checkpoint");

    @Test
    void offsetThatStaysKeepsItsMetadata() {
        assertThat(new Commit(5, "").replacing(PRESENT)).isEqualTo(PRESENT);
    }

    @Test
    void offsetThatMovesLosesItsMetadata() {
        assertThat(new Commit(4, "").replacing(PRESENT)).isEqualTo(new Commit(4, ""));
    }

    @Test
    void metadataThatIsGivenWins() {
        assertThat(new Commit(5, "imported").replacing(PRESENT)).isEqualTo(new Commit(5, "imported"));
    }

    @Test
    void firstCommitIsStoredAsItIs() {
        assertThat(new Commit(5, "").replacing(null)).isEqualTo(new Commit(5, ""));
    }
}
