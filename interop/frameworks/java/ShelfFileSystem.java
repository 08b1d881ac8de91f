import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** A user's own filesystem: local files, under the scheme "shelf". */
public class ShelfFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("shelf:///");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) throw new FileNotFoundException(path + " is not on the shelf");
    return new FileStatus(file.length(), file.isDirectory(), 1, 0, file.lastModified(), path);
  }
}
