import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.ClusterCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.QueueCLI;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.apache.hadoop.yarn.client.cli.YarnCLI;

/** Runs each line of its input as `yarn LINE` would, but all in one JVM. It answers each with a line of JSON. */
public class Commands {
  private static int run(String[] words, PrintStream output) throws Exception {
    String[] rest = Arrays.copyOfRange(words, 1, words.length);
    if (words[0].equals("rmadmin")) return ToolRunner.run(new RMAdminCLI(), rest);
    Map<String, Supplier<YarnCLI>> others = Map.of("node", NodeCLI::new, "queue", QueueCLI::new, "cluster", ClusterCLI::new);
    YarnCLI cli = others.getOrDefault(words[0], ApplicationCLI::new).get();
    cli.setSysOutPrintStream(output);
    cli.setSysErrPrintStream(output);
    return cli.run(cli instanceof ApplicationCLI ? ApplicationCLI.preProcessArgs(words) : rest);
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
