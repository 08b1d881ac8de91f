import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.QueueCLI;
import org.apache.hadoop.yarn.client.cli.YarnCLI;

/** Runs each line of its input as `yarn LINE` would, but all in one JVM. It answers each with a line of JSON. */
public class Commands {
  private static int run(String[] words, PrintStream output) throws Exception {
    boolean isApplicationCli = !words[0].equals("node") && !words[0].equals("queue");
    YarnCLI cli = isApplicationCli ? new ApplicationCLI() : words[0].equals("node") ? new NodeCLI() : new QueueCLI();
    cli.setSysOutPrintStream(output);
    cli.setSysErrPrintStream(output);
    return cli.run(isApplicationCli ? ApplicationCLI.preProcessArgs(words) : Arrays.copyOfRange(words, 1, words.length));
  }

  public static void main(String[] args) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      int code;
      try {
        code = run(line.split(" "), new PrintStream(output, true));
      } catch (Exception failure) {
        output.writeBytes(failure.toString().getBytes());
        code = 255;
      }
      answers.println(new ObjectMapper().writeValueAsString(Map.of("code", code, "output", output.toString())));
    }
  }
}
