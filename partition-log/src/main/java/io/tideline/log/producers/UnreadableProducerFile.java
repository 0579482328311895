package io.tideline.log.producers;

import io.tideline.log.disk.DamageException;
import io.tideline.log.format.Stored.ProducerFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A file of producers could not be read. */
public final class UnreadableProducerFile extends IOException {
    private static final long serialVersionUID = 1L;

    private final ProducerFile file;

    UnreadableProducerFile(Path path, ProducerFile file, IOException cause) {
        super(path + " cannot be read: " + cause, cause);
        this.file = file;
    }

    public ProducerFile file() {
        return file;
    }

    /** False for a temporary cause, such as having no file descriptor left. */
    public boolean isDamaged() {
        return getCause() instanceof DamageException || getCause() instanceof NoSuchFileException;
    }
}
