package io.tideline.log.producers;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.ProducerFile;
import io.tideline.log.segment.IndexChecksum;
import io.tideline.log.segment.ReplicaFolder;
import io.tideline.log.segment.SegmentWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The layout of a file of producers. It is pages of 4 KiB, each with its own checksum, so that a lookup is a binary
 * search that verifies only what it reads:
 *
 * <pre>
 * checksum int32, count int16, and that many of: producer id int64, length int16, a Stored.Producer
 * </pre>
 */
final class ProducerPages {
    static final int PAGE_BYTES = 4096;
    static final int ENTRY_HEADER_BYTES = Long.BYTES + Short.BYTES;

    private static final int PAGE_HEADER_BYTES = Integer.BYTES + Short.BYTES;
    private static final int PAGES_PER_WRITE = 16;

    private ProducerPages() {}

    /** Reads one file's producers in the order of their ids, from some id on. It keeps no file open. */
    static final class Cursor {
        private final ReplicaFolder folder;
        private final ProducerFile file;
        private final ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
        private int pageNumber;
        private int left;

        Cursor(ReplicaFolder folder, ProducerFile file, long fromId) throws UnreadableProducerFile {
            this.folder = folder;
            this.file = file;
            try (DiskFile open = open()) {
                int low = 0;
                for (int high = fromId <= file.getFirstId() ? 0 : file.getPages() - 1; low < high; ) {
                    int middle = (low + high + 1) >>> 1;
                    read(open, middle);
                    if (id() <= fromId) {
                        low = middle;
                    } else {
                        high = middle - 1;
                    }
                }
                if (left == 0 || pageNumber != low) {
                    read(open, low);
                }
            } catch (IOException failure) {
                throw unreadable(failure);
            }
            while (hasNext() && id() < fromId) {
                skip();
            }
        }

        boolean hasNext() {
            return left > 0;
        }

        /** That of the next producer. */
        long id() {
            return page.getLong(page.position());
        }

        Stored.Producer next() throws UnreadableProducerFile {
            Stored.Producer.Builder producer = Stored.Producer.newBuilder();
            try {
                producer.mergeFrom(page.array(), page.arrayOffset() + page.position() + ENTRY_HEADER_BYTES, length());
            } catch (InvalidProtocolBufferException nonsense) {
                throw unreadable(new DamageException(path(), "has an entry that makes no sense", nonsense));
            }
            if (file.getRedated()) {
                producer.getBatchesBuilderList().forEach(batch -> batch.setWrittenMillis(file.getWrittenMillis()));
            }
            skip();
            return producer.build();
        }

        private void skip() throws UnreadableProducerFile {
            page.position(page.position() + ENTRY_HEADER_BYTES + length());
            if (--left == 0 && pageNumber + 1 < file.getPages()) {
                try (DiskFile open = open()) {
                    read(open, pageNumber + 1);
                } catch (IOException failure) {
                    throw unreadable(failure);
                }
            }
        }

        private int length() {
            return page.getShort(page.position() + Long.BYTES);
        }

        private void read(DiskFile open, int number) throws IOException {
            open.read(page.clear(), (long) number * PAGE_BYTES);
            if (page.flip().getInt() != checksum(page, number)) {
                throw new DamageException(path(), "has a bad checksum in page " + number);
            }
            pageNumber = number;
            left = page.getShort();
        }

        private DiskFile open() throws IOException {
            return folder.disk().open(path(), Disk.Access.READ);
        }

        private Path path() {
            return folder.producerFile(file.getNumber());
        }

        private UnreadableProducerFile unreadable(IOException cause) {
            return new UnreadableProducerFile(path(), file, cause);
        }
    }

    /** Writes a new file from producers that come in the order of their ids. */
    static final class Writer {
        private final SegmentWriter files;
        private final ProducerFile.Builder file;
        private final ByteBuffer pages = ByteBuffer.allocate(PAGES_PER_WRITE * PAGE_BYTES);
        private final ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES).position(PAGE_HEADER_BYTES);
        private long writtenBytes;
        private short count;

        Writer(SegmentWriter files, long number) {
            this.files = files;
            this.file = ProducerFile.newBuilder()
                    .setNumber(number)
                    .setFirstId(Long.MAX_VALUE)
                    .setFirstOffset(Long.MAX_VALUE)
                    .setMaxTimestamp(Long.MIN_VALUE);
        }

        void add(Stored.Producer producer) throws IOException {
            byte[] bytes = producer.toByteArray();
            if (page.remaining() < ENTRY_HEADER_BYTES + bytes.length) {
                endPage();
            }
            page.putLong(producer.getId()).putShort((short) bytes.length).put(bytes);
            count++;
            Stored.ProducerBatch last = ProducerHistory.last(producer.getBatchesList());
            file.setFirstId(Math.min(file.getFirstId(), producer.getId()))
                    .setLastId(producer.getId())
                    .setFirstOffset(Math.min(
                            file.getFirstOffset(), producer.getBatches(0).getBaseOffset()))
                    .setEndOffset(Math.max(file.getEndOffset(), last.getEndOffset()))
                    .setWrittenMillis(Math.max(file.getWrittenMillis(), last.getWrittenMillis()));
            producer.getBatchesList()
                    .forEach(batch -> file.setMaxTimestamp(Math.max(file.getMaxTimestamp(), batch.getMaxTimestamp())));
        }

        /** Empty, and with no file made, if nothing was added. */
        Optional<ProducerFile> finish() throws IOException {
            if (count == 0) {
                return Optional.empty();
            }
            endPage();
            flush();
            return Optional.of(file.build());
        }

        private void endPage() throws IOException {
            if (!pages.hasRemaining()) {
                flush();
            }
            page.put(new byte[page.remaining()]).putShort(Integer.BYTES, count);
            pages.put(page.putInt(0, checksum(page, file.getPages())).flip());
            page.clear().position(PAGE_HEADER_BYTES);
            file.setPages(file.getPages() + 1);
            count = 0;
        }

        private void flush() throws IOException {
            int length = pages.position();
            files.writeProducerFile(file.getNumber(), pages.flip(), writtenBytes);
            writtenBytes += length;
            pages.clear();
        }
    }

    private static int checksum(ByteBuffer page, int number) {
        return IndexChecksum.of(page.slice(Integer.BYTES, PAGE_BYTES - Integer.BYTES), number);
    }
}
