import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Reads any filesystem that an application's jars know, until its input closes. It needs only Java 8 and Hadoop 2.
 *
 * <p>A request is a line of "ID OPERATION URL FILE", and its answer a line of "ID ok STATUS..." or "ID failed WHY".
 * Each word is escaped as in a form.
 */
public final class FileSystemReader {
  public static void main(String[] args) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    Configuration conf = new Configuration();
    conf.addResource("hdfs-site.xml");
    conf.addResource("yarn-site.xml");
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      new Thread(() -> answers.println(words[0] + " " + answer(conf, words))).start();
    }
    Runtime.getRuntime().halt(0);
  }

  private static String answer(Configuration conf, String[] words) {
    try {
      Path path = new Path(new URI(URLDecoder.decode(words[2], "UTF-8")));
      FileSystem fileSystem = path.getFileSystem(conf);
      StringBuilder answer = new StringBuilder("ok");
      if (words[1].equals("stat")) {
        describe(fileSystem.getFileStatus(path), answer);
      } else if (words[1].equals("list")) {
        for (FileStatus status : fileSystem.listStatus(path)) describe(status, answer);
      } else {
        try (InputStream content = fileSystem.open(path)) {
          Files.copy(content, Paths.get(URLDecoder.decode(words[3], "UTF-8")));
        }
      }
      return answer.toString();
    } catch (Throwable failure) {
      return "failed " + escaped(failure.toString());
    }
  }

  private static void describe(FileStatus status, StringBuilder answer) {
    answer.append(' ').append(escaped(status.getPath().getName())).append(',').append(status.isDirectory());
    answer.append(',').append(status.getLen()).append(',').append(status.getModificationTime());
    answer.append(',').append(status.getPermission().toShort());
  }

  private static String escaped(String text) {
    try {
      return URLEncoder.encode(text, "UTF-8").replace("+", "%20");
    } catch (java.io.UnsupportedEncodingException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
